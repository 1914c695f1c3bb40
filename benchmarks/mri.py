"""From three points on the front of an MRI frame's tongue to the rest of its outline."""

import numpy as np

from benchmarks.common import DATA
from benchmarks.tables import record
from simulation.outlines import distances
from tonguetrace.tract import anatomy
from tonguetrace.tract.curves import arc_lengths, points_along
from training import mri

_ROOT_BEGINS = 10.0  # mm behind the last of the three points


def errors(speaker: mri.Speaker, outlines: np.ndarray) -> dict[str, float]:
    """RMS in mm from the traced surface, at every 2 mm from the apex to the epiglottis, to the model's."""
    misses, on_root = [], []
    for frame, points, outline in zip(
        speaker.scored, mri.tongue_points(speaker.scored), outlines, strict=True
    ):
        surface = mri.surface_from_apex(frame)
        steps = np.arange(0, arc_lengths(surface)[-1], 2.0)
        traced = points_along(surface, steps)
        misses.append(distances(traced, outline[: anatomy.FRENULUM]))
        on_root.append(steps > steps[np.linalg.norm(traced - points[-1], axis=1).argmin()] + _ROOT_BEGINS)
    squares, root = np.concatenate(misses) ** 2, np.concatenate(on_root)
    parts = {"Whole, mm": squares, "Front, mm": squares[~root], "Root, mm": squares[root]}
    return {name: float(np.sqrt(part.mean())) for name, part in parts.items()}


def main() -> None:
    rows = []
    for speaker in mri.speakers(DATA):
        tract = speaker.tract()
        parameters = tract.fit(mri.tongue_tracks(speaker.scored))
        models = {
            "Without MRI": mri.outlines_without_mri(tract, parameters),
            "With MRI": tract.free_outlines(parameters),
        }
        for model, outlines in models.items():
            about = {"Speaker": speaker.name, "Frames": len(outlines), "Model": model}
            rows.append(about | errors(speaker, outlines))
    record("mri", rows, dict.fromkeys(["Whole, mm", "Front, mm", "Root, mm"], ".2f"))


if __name__ == "__main__":
    main()
