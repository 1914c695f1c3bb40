"""C3D motion capture."""

import struct
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.readers.raw import Layout, RawMotion

_BLOCK = 512
_BIG_ENDIAN = 86


def read_c3d(path: Path, layout: Layout) -> RawMotion:
    # Unlike the standard library's, this pool does not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    _check_header(path)
    # ezc3d is C++, and a damaged parameter block can crash it. Let that end only a helper.
    with ProcessPoolExecutor(1) as helper:
        return helper.submit(_read, str(path)).result()


def _check_header(path: Path) -> None:
    with open(path, "rb") as file:
        header = file.read(_BLOCK)
        if header[1:2] != b"\x50":
            raise TonguetraceError(f"{path}: is not a C3D file")
        file.seek((header[0] - 1) * _BLOCK + 3)
        order = ">" if file.read(1)[0] == _BIG_ENDIAN else "<"
    points, analogs, first, last = struct.unpack_from(f"{order}4H", header, 2)
    if 2 * (last - first + 1) * (4 * points + analogs) > path.stat().st_size:
        raise TonguetraceError(f"{path}: is cut off: its header promises {last - first + 1} frames")


def _read(path: str) -> RawMotion:
    import ezc3d

    capture = ezc3d.c3d(path)
    point = capture["parameters"]["POINT"]
    positions = np.array(capture["data"]["points"][:3].T)
    return RawMotion(
        positions,
        [name.split(":")[-1] for name in point["LABELS"]["value"]][: positions.shape[1]],
        rate=float(point["RATE"]["value"][0]),
        units=(point["UNITS"]["value"] or ["mm"])[0] or "mm",
    )
