"""What a table's header says of each column: its name and its unit."""

import re
from dataclasses import dataclass, replace

from tonguetrace.io.units import MILLIMETRES, PIXELS, TICKS_A_SECOND, unit_named

_BRACKETED = re.compile(r"(.*?)[\s_]*[\[({<]([^()\[\]{}<>]*)[\])}>]")
# R's read.csv turns "time (ms)" into "time..ms.".
_SUFFIXED = re.compile(r"(.+?)[\s_./,-]+(?:in[\s_.])?([^\W_]+)[._]*")
_TIME = r"(?:(?:audio|wav|elapsed)[\s_.]?)?time(?:[\s_.]?stamp)?"
_TIME_NAME = re.compile(rf"t|{_TIME}s?", re.I)
_TIME_AND_UNIT = re.compile(rf"({_TIME})(\w+)", re.I)
_AXIS_AND_UNIT = re.compile(r"(.+[\s_.][xyz])([mcuµμ]m)", re.I)
_UNITS_REMARK = re.compile(r"\bunits?\b[\s:=]+([\w/]+)", re.I)
_UNIT_AT_THE_END = (_SUFFIXED, _TIME_AND_UNIT, _AXIS_AND_UNIT)
_AXES = ("x", "y", "z")


@dataclass(frozen=True)
class Heading:
    """`unit` is our symbol where we know it, else as it was written, and None if there is none."""

    text: str
    name: str
    unit: str | None = None

    @property
    def is_time(self) -> bool:
        return bool(_TIME_NAME.fullmatch(self.name))

    @property
    def is_length(self) -> bool:
        return self.unit in MILLIMETRES or self.unit == PIXELS


def parse_heading(text: str) -> Heading:
    """From `TT_x (cm)`, `X[mm]`, `t_ms`, `TimeMs`, `seconds` and the like."""
    if found := _BRACKETED.fullmatch(text):
        return Heading(text, found[1], unit_named(found[2]) or found[2].strip() or None)
    if not _TIME_NAME.fullmatch(text):
        for found in filter(None, (form.fullmatch(text) for form in _UNIT_AT_THE_END)):
            heading = Heading(text, found[1], unit_named(found[2]))
            if _unit_suits(heading):
                return heading
    if len(text) > 1 and unit_named(text) in ("s", "ms", "us"):
        return Heading(text, "time", unit_named(text))
    return Heading(text, text)


def _unit_suits(heading: Heading) -> bool:
    """Whether a name's last part is its unit. In `jaw_min` and `tongue_m` it is not."""
    if heading.is_time:
        return heading.unit in TICKS_A_SECOND
    if heading.unit in ("m", "in"):
        return heading.name.lower().endswith(_AXES)
    return heading.is_length


def find_headings(header: list[list[str]], width: int) -> list[Heading]:
    """One for each column, from the last row of `header` that has names; none if no row has."""
    naming = [index for index, row in enumerate(header) if _names_columns(row, width)]
    if not naming:
        return []
    rows = [[*row, *[""] * width][:width] for row in header]
    above, names, below = rows[: naming[-1]], rows[naming[-1]], rows[naming[-1] + 1 :]
    headings = [parse_heading(cell) for cell in names]
    if above:
        headings = _under_sensor_names(headings, above[-1])
    if below:
        headings = [_with_unit_in(cell, heading) for heading, cell in zip(headings, below[0], strict=True)]
    return headings


def remarked_unit(header: list[list[str]]) -> str | None:
    """The unit of length in a title such as `Units: cm`."""
    units = (unit_named(found) for row in header for found in _UNITS_REMARK.findall(" ".join(row)))
    return next((unit for unit in units if unit in MILLIMETRES), None)


def _names_columns(row: list[str], width: int) -> bool:
    names = [parse_heading(cell).name for cell in row if not unit_named(cell)]
    names = [name for name in names if any(character.isalpha() for character in name)]
    if len(names) == 1 and len(row) == 2:
        return parse_heading(row[0]).is_time and not unit_named(row[1]) and len(row[0]) > 2
    return len(set(names)) >= 2 and len(names) >= width / 2


def _under_sensor_names(headings: list[Heading], sensors: list[str]) -> list[Heading]:
    """Join a row of `x, y, z, x, y, z` to the row above, which names each sensor at least once."""
    axes = [heading.name.lower() for heading in headings if heading.name.lower() in _AXES]
    if len(axes) == len(set(axes)):
        return headings
    joined, sensor = [], Heading("", "")
    for heading, cell in zip(headings, sensors, strict=True):
        sensor = parse_heading(cell) if cell else sensor
        if heading.name.lower() in _AXES:
            joined.append(Heading(heading.text, f"{sensor.name}_{heading.name}", heading.unit or sensor.unit))
        else:
            joined.append(heading if heading.name or not cell else sensor)
    return joined


def _with_unit_in(cell: str, heading: Heading) -> Heading:
    spelling = cell.strip("()[]- ")
    return replace(heading, unit=heading.unit or unit_named(spelling) or spelling or None)
