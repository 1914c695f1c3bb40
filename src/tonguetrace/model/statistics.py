"""The arrays that a model holds beside its graphs."""

from dataclasses import dataclass

import numpy as np

from tonguetrace.model.mapping import Mapping


@dataclass(frozen=True, eq=False)
class FusionStatistics:
    """How a face goes with an estimate from sound, from quiet to heavy noise."""

    levels: np.ndarray  # rising values of `noise_level.relative_variance`, at which the rest were found
    agreement: np.ndarray  # for each level, the usual r between the estimated lips and the speaker's own
    # In place of the `face` graphs, in format 1: levels × n × n, where n is the channels' errors and
    # then the face's residuals at each lag.
    camera_covariances: np.ndarray | None = None
    sensor_covariances: np.ndarray | None = None
    # `face_appearance.appearance_inputs` × the tongue's channels, in mm.
    appearance: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class FaceScaling:
    """Standardises the face channels that a network takes."""

    mean: np.ndarray
    scale: np.ndarray


@dataclass(frozen=True, eq=False)
class LateFusion:
    """A mapping of the face's columns, to be weighed against that of the sound's."""

    face: Mapping
    sound_weight: np.ndarray  # for each channel, 0 to 1


@dataclass(frozen=True, eq=False)
class Regression:
    mapping: Mapping
    late_fusion: LateFusion | None = None
    spread: np.ndarray | None = None  # 2 × channels: in speech, and in pauses

    def spread_at(self, speech: np.ndarray) -> np.ndarray:
        """Frames × channels, from each frame's chance of being speech."""
        assert self.spread is not None
        return np.column_stack([speech, 1 - speech]) @ self.spread

    def __call__(self, inputs: np.ndarray, sound_columns: int) -> np.ndarray:
        """Frames × channels, from the sound's columns and then the face's."""
        if self.late_fusion is None:
            return self.mapping(inputs)
        weight, of_face = self.late_fusion.sound_weight, self.late_fusion.face(inputs[:, sound_columns:])
        return weight * self.mapping(inputs[:, :sound_columns]) + (1 - weight) * of_face
