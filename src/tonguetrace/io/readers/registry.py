"""The motion formats. To add one, write its reader and give it an entry in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass

from tonguetrace.io.readers import aaa, c3d, carstens, deeplabcut, est, matlab, mocap_text, ndi, ssff, tables
from tonguetrace.io.readers.raw import Layout, MotionFile, RawMotion

Test = Callable[[MotionFile], bool]


@dataclass(frozen=True)
class MotionFormat:
    name: str
    read: Callable[[MotionFile, Layout], RawMotion]
    suffixes: tuple[str, ...]  # by which its files are found in a folder
    recognises: Test | None = None  # without a test of its contents, a file is known by its suffix

    def fits(self, file: MotionFile) -> bool:
        return self.recognises(file) if self.recognises else file.suffix in self.suffixes


def _starts_with(mark: bytes) -> Test:
    return lambda file: file.start.startswith(mark)


def _has_cell(text: str) -> Test:
    return lambda file: file.has_cell(text)


AAA = MotionFormat("AAA's export", aaa.read_aaa, (".tsv", ".txt", ".csv"), aaa.is_aaa)
PLAIN_TABLE = MotionFormat("a plain table", tables.read_plain_table, (".csv", ".tsv", ".txt"))

# The first that fits a file reads it. Binary formats come first, since the others' tests read it as text.
FORMATS = (
    MotionFormat("Carstens AG501", carstens.read_ag501, (".pos",), _starts_with(b"AG50xDATA")),
    MotionFormat("an EST track", est.read_est, (".ema",), _starts_with(b"EST_File")),
    MotionFormat("SSFF", ssff.read_ssff, (".ssff",), _starts_with(b"SSFF --")),
    MotionFormat("Carstens AG500", carstens.read_ag500, (".pos",)),
    MotionFormat("MATLAB", matlab.read_mat, (".mat",)),
    MotionFormat("NumPy", matlab.read_numpy, (".npy", ".npz")),
    MotionFormat("C3D", c3d.read_c3d, (".c3d",)),
    MotionFormat("TRC", mocap_text.read_trc, (".trc",), _has_cell("DataRate")),
    MotionFormat("Vicon's export", mocap_text.read_vicon, (".csv",), mocap_text.is_vicon),
    MotionFormat("Qualisys's export", mocap_text.read_qualisys, (".tsv",), _has_cell("MARKER_NAMES")),
    MotionFormat("NDI Wave", ndi.read_ndi_wave, (".tsv",), _has_cell("Q0")),
    MotionFormat("DeepLabCut", deeplabcut.read_deeplabcut, (".csv",), _has_cell("bodyparts")),
    AAA,
    MotionFormat("X-Ray Microbeam", tables.read_xrmb, (".txy",)),
    MotionFormat("MOCHA as text", est.read_mocha_text, (".ema",), est.is_mocha_text),
    MotionFormat("Carstens's export", carstens.read_export, (".txt",), _has_cell("Ch1_phi")),
    PLAIN_TABLE,
)
MOTION_SUFFIXES = frozenset(suffix for motion_format in FORMATS for suffix in motion_format.suffixes)


def format_of(file: MotionFile) -> MotionFormat:
    """Any text that is nothing else is tried as a plain table."""
    return next((motion_format for motion_format in FORMATS if motion_format.fits(file)), PLAIN_TABLE)
