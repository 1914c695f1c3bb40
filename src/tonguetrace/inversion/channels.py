"""A model's arrays as the channels that users get."""

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.estimate import FLAGS, Estimate
from tonguetrace.model.file import Model
from tonguetrace.tracks import Origin, Tracks
from tonguetrace.tract.anatomy import PARAMETERS
from tonguetrace.tract.tongue import Tract


class SpeakerFrame:
    """Puts a model's movements about one speaker's rest positions, and adds what follows from them."""

    def __init__(self, model: Model, speaker: str | None = None) -> None:
        speakers, self.outputs = model.card.speakers, model.card.outputs
        speaker = speaker or next(iter(speakers))
        if speaker not in speakers:
            raise TonguetraceError(f"the model has no speaker {speaker!r}; it has {', '.join(speakers)}")
        stored = speakers[speaker].tract
        self.rest = np.array(speakers[speaker].rest, np.float32)
        self.tract = Tract.from_json(stored) if stored else None
        self.origin = Origin("sound", stored, frame_rate=self.outputs.frame_rate)
        self.facts = {
            "model": model.card.name,
            "model_fingerprint": model.fingerprint,
            "speaker": speaker,
            "frame_rate": self.outputs.frame_rate,
        } | ({"tract": stored} if stored else {})

    def tracks(self, estimate: Estimate) -> Tracks:
        names = self.outputs.channels
        means = dict(zip(names, (estimate.mean + self.rest).T.copy(), strict=True))
        spreads = dict(zip(names, estimate.spread.T.copy(), strict=True))
        flags = dict(zip(FLAGS, estimate.flags.T.copy(), strict=True))
        channels: dict[str, np.ndarray] = {}
        # A point's axes, then their spreads.
        for point in dict.fromkeys(name.rpartition("_")[0] for name in names):
            own = [name for name in names if name.rpartition("_")[0] == point]
            channels |= {n: means[n] for n in own} | {f"{n}_sd": spreads[n] for n in own}
        tracks = Tracks(estimate.time, {"speech": flags.pop("speech")}, {}, self.facts, self.origin)
        tracks = tracks.with_channels(channels, self.outputs.unit)
        if not self.tract:
            return tracks.with_channels(flags)
        tracks = tracks.with_channels(self.tract.lips(tracks), "mm").with_channels(flags)
        return self.tract.describe(tracks, tracks.array(PARAMETERS) if PARAMETERS[0] in names else None)
