"""Running the `stream` graph, a causal network, on sound as it arrives."""

import numpy as np

from tonguetrace.acoustics.log_mel import BANDS, HOP, WINDOW, log_mel, normalise, running_peak
from tonguetrace.inversion.estimate import FLAGS, Estimate
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.model.file import Model

CONTEXT = 4  # spectra before a frame's own that the network's stem takes
_OUTPUTS = ["mean", "spread", "flags", "next_state"]


class CausalNetwork:
    """16 kHz samples in pieces of any size, and the frames that are ready."""

    def __init__(self, model: Model) -> None:
        self._session, self._peak_decay = model.session("stream"), model.card.front_end.peak_decay
        self._state = np.zeros(self._session.get_inputs()[1].shape, np.float32)
        self._samples, self._spectra = np.zeros(0, np.float32), np.zeros((0, BANDS), np.float32)
        self._delay = model.card.outputs.stream_delay
        self._peak, self._steps = -np.inf, 0
        no_frames = np.zeros((0, len(model.card.outputs.channels)), np.float32)
        self._nothing = Estimate(np.zeros(0), no_frames, no_frames, np.zeros((0, len(FLAGS)), np.float32))

    def push(self, samples: np.ndarray) -> Estimate:
        self._add_spectra(samples)
        steps = (len(self._spectra) - CONTEXT + 1) // 2
        if steps < 1:
            return self._nothing
        inputs = {"spectra": self._spectra[None, : 2 * steps + CONTEXT - 1], "state": self._state}
        *outputs, self._state = self._session.run(_OUTPUTS, inputs)
        index = np.arange(self._steps, self._steps + steps) - self._delay
        self._spectra, self._steps = self._spectra[2 * steps :], self._steps + steps
        return Estimate(index / FRAME_RATE, *(batch[0] for batch in outputs))[index >= 0]

    def finish(self, samples: np.ndarray) -> Estimate:
        """Take the last samples, and hold the very last until every frame is out, and a few beyond."""
        held = np.r_[self._samples, samples][-1:].repeat(WINDOW + 2 * HOP * (self._delay + 1))
        return self.push(np.r_[samples, held])

    def _add_spectra(self, samples: np.ndarray) -> None:
        lead_in = samples[:1].repeat(0 if len(self._samples) else WINDOW // 2)
        self._samples = np.concatenate([self._samples, lead_in, samples], dtype=np.float32)
        count = (len(self._samples) - WINDOW) // HOP + 1
        if count < 1:
            return
        spectra = log_mel(self._samples, WINDOW // 2 + HOP * np.arange(count))
        peak = running_peak(spectra, self._peak_decay, self._peak)
        self._peak, self._samples = peak[-1, 0], self._samples[count * HOP :]
        spectra = normalise(spectra, peak)
        lead_in = spectra[:1].repeat(0 if len(self._spectra) else CONTEXT, axis=0)
        self._spectra = np.concatenate([self._spectra, lead_in, spectra])


def estimate_causally(model: Model, samples: np.ndarray) -> Estimate:
    """What a general model's stream gives for a whole take of 16 kHz samples, a row every 20 ms."""
    return CausalNetwork(model).finish(samples)[: -(-len(samples) // (2 * HOP))]


def read_out_inputs(estimate: Estimate) -> np.ndarray:
    """The columns that a speaker's `stream_read_out` takes, from the estimate of its base."""
    return np.hstack([estimate.mean, estimate.flags])
