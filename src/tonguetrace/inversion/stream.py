"""Inversion as the sound arrives."""

from collections import deque
from dataclasses import replace
from functools import cached_property

import av
import numpy as np
from numpy.typing import ArrayLike

from tonguetrace.errors import TonguetraceError
from tonguetrace.face.columns import DISTANCES, LEAST_CONFIDENCE, as_measures
from tonguetrace.inversion import fusion
from tonguetrace.inversion.causal import CausalNetwork, read_out_inputs
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.inversion.face_network import RunningNetwork
from tonguetrace.inversion.gaussian_update import RunningUpdate
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SAMPLE_RATE, audio_frame, check_sample_rate
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Tracks, frame_times
from tonguetrace.tract.tongue import Tract

FACE_HOLDS = 0.15  # seconds for which a face measure stays good: two pictures at 15 a second
_LOUDEST = 2.0**32  # beyond 32-bit integers as floats; the power of far larger samples overflows
_FACES_KEPT = 20_000


class Stream:
    """Sound in pieces of any size, and tracks out, a few frames behind.

    The result does not depend on how the sound is cut, and memory does not grow. It has the
    channels and the frame count that `invert` gives, from a smaller, causal network.

    `model` is one from `train`, and `speaker` one of its speakers; by default, the first.

    >>> stream = Stream(sample_rate=16000)
    >>> len(stream.push(np.zeros(8000))) + len(stream.finish())
    25
    """

    def __init__(
        self,
        sample_rate: int = SAMPLE_RATE,
        *,
        model: PathLike | Model | None = None,
        speaker: str | None = None,
    ) -> None:
        check_sample_rate("stream", sample_rate)
        self.sample_rate, self._model = int(sample_rate), load_model(model)
        if not self._model.card.outputs.stream:
            raise TonguetraceError(
                f"the model {self._model.card.name} cannot run live; train one with --method network or quick"
            )
        self._network, self._frame = CausalNetwork(self._model.general), SpeakerFrame(self._model, speaker)
        self._resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)
        self._received, self._finished = 0, False
        self._no_frames: Tracks | None = None  # small pieces ask for these very often
        self._faces: deque[tuple[float, fusion.SeenFace]] = deque(maxlen=_FACES_KEPT)  # with their times
        self._context = fusion.SoFar()

    @property
    def tract(self) -> Tract | None:
        """The speaker's, if the model has one."""
        return self._frame.tract

    def push(self, samples: ArrayLike, face: Tracks | None = None) -> Tracks:
        """Take one channel of samples, and return the frames that are now ready, which may be none.

        `face` holds face measures on the stream's clock. Each counts from its own time on, if it
        is pushed before that frame is ready.
        """
        samples = np.asarray(samples)
        if self._finished:
            raise TonguetraceError("stream: it has finished; start a new Stream")
        check_samples("stream", samples)
        if face is not None and len(face):
            self._faces.extend(zip(face.time, _each_frame(face), strict=True))
        self._received += len(samples)
        resampled = self._resampled(audio_frame(samples, self.sample_rate)) if len(samples) else np.zeros(0)
        return self._tracks(self._network.push(resampled))

    def finish(self) -> Tracks:
        """Return the last frames."""
        rest = self._resampled(None) if self._received and not self._finished else np.zeros(0, np.float32)
        self._finished = True
        estimate = self._network.finish(rest)
        count = len(frame_times(self._received / self.sample_rate, FRAME_RATE))
        return self._tracks(estimate[estimate.time < (count - 0.5) / FRAME_RATE])

    def _resampled(self, frame: av.AudioFrame | None) -> np.ndarray:
        return np.concatenate(
            [np.zeros(0, np.float32), *(part.to_ndarray()[0] for part in self._resampler.resample(frame))]
        )

    def _tracks(self, estimate: Estimate) -> Tracks:
        if not len(estimate) and self._no_frames is not None:
            return self._no_frames
        if len(estimate) and self._model.general.fusion:
            estimate = self._fused(estimate)
        if read_out := self._model.stream_read_out:
            inputs = read_out_inputs(estimate)
            mean, spread = read_out(inputs, inputs.shape[1]), read_out.spread_at(estimate.speech)
            estimate = replace(estimate, mean=mean.astype(np.float32), spread=spread.astype(np.float32))
        use = "both" if self._context.has_seen else "sound"
        tracks = self._frame.tracks(estimate).noting(source="stream", use=use).with_origin(estimated_from=use)
        if not len(tracks):
            self._no_frames = tracks
        return tracks

    def _fused(self, estimate: Estimate) -> Estimate:
        if not self._faces:
            return estimate
        seen = self._seen_at(estimate.time)
        if not self._context.has_seen and not seen.weight.any():
            return estimate
        # So that the cuts do not matter, this starts with the first face, and lips go frame by frame.
        first = 0 if self._context.has_seen else int(np.argmax(seen.weight > 0))
        before, estimate, seen = estimate[:first], estimate[first:], seen[first:]
        corrected = self._correction.push(estimate, seen)
        frames = (
            fusion.follow_lips(estimate[[i]], corrected[[i]], seen[[i]], self._context)
            if weight
            else estimate[[i]]
            for i, weight in enumerate(seen.weight)
        )
        return Estimate.concatenate([before, *frames])

    def _seen_at(self, times: np.ndarray) -> fusion.SeenFace:
        """Each frame has the latest face before it, if that is recent and good enough."""
        distances, weight = np.full((len(times), len(DISTANCES)), np.nan), np.zeros(len(times))
        for index, time in enumerate(times):
            while len(self._faces) > 1 and self._faces[1][0] <= time:
                self._faces.popleft()
            seen_at, face = self._faces[0]
            if 0 <= time - seen_at <= FACE_HOLDS and face.weight[0] >= LEAST_CONFIDENCE:
                distances[index], weight[index] = face.distances[0], face.weight[0]
        return fusion.SeenFace(distances, weight, self._faces[0][1].face_input)

    @cached_property
    def _correction(self) -> RunningNetwork | RunningUpdate:
        general = self._model.general
        return RunningNetwork(general) if "face_stream" in general.graphs else RunningUpdate(general)


def check_samples(name: str, samples: np.ndarray) -> None:
    is_one_channel = samples.ndim > 0 and samples.shape[1:] in ((), (1,))
    if samples.dtype.kind not in "iuf" or not is_one_channel or not np.isfinite(samples).all():
        raise TonguetraceError(
            f"{name}: needs finite samples of one channel, not {samples.dtype} {samples.shape}"
        )
    if samples.dtype.kind == "f" and len(samples) and float(np.abs(samples).max()) > _LOUDEST:
        raise TonguetraceError(f"{name}: the samples are larger than those of any recording")


def _each_frame(face: Tracks) -> list[fusion.SeenFace]:
    measures = as_measures(face).channels
    distances = np.column_stack([measures.get(name, np.nan * face.time) for name in DISTANCES])
    weight = measures.get("confidence", np.ones(len(face))).clip(max=1)
    return [
        fusion.SeenFace(distances[[index]], weight[[index]], face.origin.face_input)
        for index in range(len(face))
    ]
