"""Arrays and tracks, small enough for a page. `web/viewer/packed.js` unpacks them."""

import base64
import zlib
from typing import Any

import numpy as np

from tonguetrace.tracks import Tracks

_MISSING = np.iinfo(np.int32).min
_LARGEST = 2e9  # of a whole number in 32 bits
_TIME_DECIMALS = 6
_LONGEST_STEP = 0.1  # seconds; frames further apart show no movement of speech, so no line joins them
_DECIMALS = 3  # as an estimate's CSV has, so that a readout is the file's own number
_DECIMALS_BY_UNIT = {"Hz": 0, "mm/s": 1, "mm/s²": 0}


def base64_text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def packed(values: np.ndarray, scale: float) -> dict[str, Any]:
    """Frames, or frames × columns, to the nearest 1 / `scale`.

    Each column becomes its steps from frame to frame, which are mostly small. With the sign moved
    to the lowest bit, their upper bytes are zeros, and laid out a byte at a time those deflate to nothing.
    """
    by_column = values.T.astype(np.float64, order="C").ravel()
    known = np.isfinite(by_column)
    largest = np.abs(by_column).max(where=known, initial=0)
    while largest * scale > _LARGEST:
        scale /= 10
    wholes = np.where(known, np.rint(by_column * scale), _MISSING).astype("<i4")
    steps = np.diff(wholes, prepend=np.int32(0))
    planes = ((steps << 1) ^ (steps >> 31)).view(np.uint8).reshape(-1, 4).T
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)  # steps repeat too seldom to be worth a search
    return {
        "frames": len(values),
        "columns": values.shape[1] if values.ndim > 1 else 1,
        "scale": scale,
        "missing": int(_MISSING),
        "bytes": base64_text(deflater.compress(planes.tobytes()) + deflater.flush()),
    }


def packed_tracks(tracks: Tracks) -> dict[str, Any]:
    """Every channel that has a value, each with its spread, on the tracks' own frames."""
    spreads = {name: tracks[f"{name}_sd"] for name in tracks if f"{name}_sd" in tracks}
    channels = []
    for name, values in tracks.channels.items():
        if (name.endswith("_sd") and name.removesuffix("_sd") in spreads) or not np.isfinite(values).any():
            continue
        unit = tracks.units.get(name, "")
        decimals = _DECIMALS_BY_UNIT.get(unit, _DECIMALS)
        channels.append(
            {
                "name": name,
                "unit": unit,
                "decimals": decimals,
                "values": packed(values, 10**decimals),
                "spreads": packed(spreads[name], 10**decimals) if name in spreads else None,
            }
        )
    step = min(1 / tracks.rate, _LONGEST_STEP)
    return {"time": packed(tracks.time, 10**_TIME_DECIMALS), "step": step, "channels": channels}
