"""Lip measures from colour alone, in a stabilised patch of the lower face.

The speaker's own closed mouth is the model of what lips look like. In each frame its upper and
lower half slide apart until they match, and what lies between them, dark or teeth, is the gap.
"""

import numpy as np

from tonguetrace.face.lip_pixels import brightness_and_redness, inside_and_teeth, teeth_showing

STEP, CORNER, SIZE = 1.0, np.array([-39.5, 42.0]), (80, 84)
MOUTH_ROWS = slice(4, 60)
_MIDDLE = slice(30, 50)
_LIP_ROWS = slice(14, 46)  # where the lips of a closed mouth can meet
_UP, _DOWN = np.arange(-7, 4), np.arange(-4, 26)  # how far each lip can move, in rows
_ABOVE, _BELOW = 12, 17  # rows of each half that are matched
_CLOSED_SHARE = 0.08
_MOST_POUT = 3.0  # mm
_GAP_PER_EVIDENCE = 3.0  # the most rows of gap that one row of pixels unlike lip can stand for
_PROTRUSION_PER_NARROWING = 0.3


def profiles(patch: np.ndarray) -> np.ndarray:
    """The colours down the middle, and for each column how much like lip or gap it gets."""
    brightness, redness = brightness_and_redness(patch[_LIP_ROWS])
    across = (redness / (brightness + 20)).max(axis=0) - brightness.min(axis=0) / (brightness.mean() + 1)
    return np.r_[patch[:, _MIDDLE].mean(axis=1).ravel(), across]


def measure(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From frames × profiles: the five distances, the teeth, and four lip points, all in mm."""
    colours = values[:, : 3 * SIZE[1]].reshape(len(values), -1, 3)
    brightness, redness = brightness_and_redness(colours)
    level = brightness.mean(axis=1, keepdims=True) + 1
    down = np.dstack([brightness / level, 2 * redness / level])

    # Closed lips are one narrow band of red, with nothing pale or very dark in it.
    hue = redness / (brightness + 20)
    mass = (hue - np.median(hue, axis=1, keepdims=True) + 0.5 * (1 - down[..., 0])).clip(0)[
        :, 8:58
    ] ** 2 + 1e-9
    rows = np.arange(mass.shape[1])
    centre = mass @ rows / mass.sum(axis=1)
    opening = np.sqrt((mass * (rows - centre[:, None]) ** 2).sum(axis=1) / mass.sum(axis=1))
    opening = _ranks(opening) + _ranks(centre) + _ranks(-down[:, _LIP_ROWS, 0].min(axis=1))
    for _ in range(2):
        closed = opening <= np.quantile(opening, _CLOSED_SHARE)
        model = down[closed].mean(axis=0)
        seam = _seam(model, hue[closed].mean(axis=0))
        up, drop = np.hstack([_slide(down[i : i + 500], model, seam) for i in range(0, len(down), 500)])
        opening = drop - up
    height = (opening - np.quantile(opening, _CLOSED_SHARE)).clip(0) * STEP
    inside, tooth = inside_and_teeth(colours, colours[closed, seam + 2 : seam + 7].mean(axis=(0, 1)))
    # Pouting parts the halves too, but then what lies between them is lip.
    rows = np.arange(SIZE[1]) - seam
    unlike_lip = (inside * ((rows >= up[:, None] - 1) & (rows <= drop[:, None] + 1))).sum(axis=1)
    evident = _GAP_PER_EVIDENCE * (unlike_lip - np.median(unlike_lip[closed])).clip(0) * STEP
    height -= (height - evident).clip(0, _MOST_POUT)

    across = values[:, 3 * SIZE[1] :]
    low, high = np.percentile(across[closed].mean(axis=0), [10, 75])
    lip_columns = ((across - low) / (high - low + 1e-6) * 2 - 0.5).clip(0, 1)
    width = lip_columns.sum(axis=1) * STEP
    middle = lip_columns @ np.arange(SIZE[0]) / (lip_columns.sum(axis=1) + 1e-6)
    protrusion = _PROTRUSION_PER_NARROWING * (np.median(width) - width)
    jaw = _chin_drop(down, model, seam)
    distances = np.column_stack([height, width, jaw - np.percentile(jaw, 2), protrusion, protrusion])

    top, bottom = seam + up, seam + up + height / STEP
    teeth = [teeth_showing(row[round(a) : round(b)]) for row, a, b in zip(tooth, top, bottom, strict=True)]
    x = np.column_stack([middle - width / 2 / STEP, middle + width / 2 / STEP, middle, middle])
    y = np.column_stack([(top + bottom) / 2, (top + bottom) / 2, top, bottom])
    return distances, np.array(teeth), np.dstack([x, y]) * STEP + CORNER


def _ranks(values: np.ndarray) -> np.ndarray:
    return values.argsort().argsort()


def _seam(model: np.ndarray, hue: np.ndarray) -> int:
    """The row where closed lips meet: a dark line in the reddest band."""
    smooth = np.hanning(13) / 6
    line = np.convolve(model[:, 0], smooth, "same") - model[:, 0]
    return _LIP_ROWS.start + int((line + 0.8 * np.convolve(hue, smooth, "same"))[_LIP_ROWS].argmax())


def _mismatch(down: np.ndarray, model: np.ndarray, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Frames × shifts: how badly the model's `rows` fit when they are moved."""
    moved = down[:, (shifts[:, None] + rows).clip(0, down.shape[1] - 1)]
    return np.sqrt(((moved - model[rows]) ** 2).sum(axis=3) + 1e-4).sum(axis=2)


def _soft_best(cost: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    weights = np.exp(-(cost - cost.min(axis=1, keepdims=True)) / 0.12)
    return weights @ shifts / weights.sum(axis=1)


def _slide(down: np.ndarray, model: np.ndarray, seam: int) -> np.ndarray:
    upper = _mismatch(down, model, np.arange(seam - _ABOVE, seam - 1), _UP)
    lower = _mismatch(down, model, np.arange(seam + 2, seam + _BELOW), _DOWN)
    return np.array([_soft_best(upper, _UP), _soft_best(lower, _DOWN)])


def _chin_drop(down: np.ndarray, model: np.ndarray, seam: int) -> np.ndarray:
    rows, shifts = np.arange(seam + 12, min(seam + 40, SIZE[1] - 10)), np.arange(-3, 16)
    pieces = (down[i : i + 500] for i in range(0, len(down), 500))
    return np.hstack([_soft_best(_mismatch(piece, model, rows, shifts), shifts) for piece in pieces]) * STEP
