"""Our bite-plane correction against a laboratory's own export."""

from pathlib import Path

import numpy as np

from tonguetrace import read_motion
from tonguetrace.motion import frames


def bite_plate_difference(data: Path) -> dict[str, float]:
    """The largest difference in mm from Marquette's export, over the six sensors in the mouth."""
    raw, export, plate = (
        read_motion(data / f"formats/ndi-wave-tsv/marquette/sub003_{name}.tsv")
        for name in ("oe", "oe_BPC", "biteplate")
    )
    names = raw.points[1:]
    before, after = (frames.positions(tracks, names).reshape(-1, 3) for tracks in (raw, export))
    known = np.isfinite(before + after).all(axis=1)
    # The raw take is already relative to a sensor on the nose, which is thus the point above.
    front, behind = np.nanmedian(frames.positions(plate, ["ch2", "ch3"]), axis=0)
    rotation, shift = frames.bite_plane(front, behind, np.zeros(3))
    # The export has x forward, y up and z to the right.
    transforms = {
        "any rigid transform": frames.rigid_transform(before[known], after[known]),
        "our bite plane": (rotation[:, [0, 2, 1]] * [1, 1, -1], shift[[0, 2, 1]] * [1, 1, -1]),
    }
    turn, move = transforms["our bite plane"]
    transforms["ours, with the origin 4 mm back and 1 mm down"] = turn, move + np.array([4, 1, 0])
    return {name: float(np.abs(before @ r + s - after)[known].max()) for name, (r, s) in transforms.items()}
