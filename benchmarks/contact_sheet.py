"""The docs' pictures: the default model's median head for twenty sounds, from words of 28 languages."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from tonguetrace import Tracks, invert, read_labels
from tonguetrace.figures.stills import contact_sheet
from tonguetrace.io.labels import choose_tier
from tonguetrace.model.file import load_model
from tonguetrace.tract.tongue import Tract

PHONES = unicodedata.normalize("NFD", "i y ɯ u a  ã m n ɲ ŋ  p t ʈ k q  f s ʃ x l").split()
DOCS = Path(__file__).parents[1] / "docs"
_IGNORED = re.compile("[ːˑʰ]")  # length and aspiration

_CLOSES = {"pm": "lip_aperture", "tnl": "tip_constriction_degree", "kqɲŋ": "body_constriction_degree"}


def _moment(tracks: Tracks, phone: str, start: float, end: float) -> Tracks:
    """A textbook shows a stop or a nasal where it is closest, and any other sound in its middle."""
    for phones, gap in _CLOSES.items():
        if phone in phones:
            during = tracks.at(np.linspace(start, end, 12))
            return during.frames(np.nanargmin(during[gap], keepdims=True))
    return tracks.at([(start + end) / 2])


def _median(frames: list[Tracks]) -> Tracks:
    """A gap is never under 0, so its mean would leave open a stop that most tokens close."""
    joined = Tracks.concatenate(frames)
    return frames[0].with_channels({name: np.nanmedian(joined[name], keepdims=True) for name in joined})


def main() -> None:
    model = load_model()
    tokens: dict[str, list[Tracks]] = {phone: [] for phone in PHONES}
    for path in sorted((DATA / "voxangeles").rglob("*.opus")):
        grid = path.with_suffix(".TextGrid")
        tracks = invert(path, model=model)
        for start, end, label in choose_tier(read_labels(grid), None, grid):
            phone = _IGNORED.sub("", unicodedata.normalize("NFD", label))
            if phone in tokens:
                tokens[phone].append(_moment(tracks, phone, start, end))
    # VoxAngeles has no retroflex. This recording has no labels, so its stop is where the tip is highest.
    retroflex = invert(DATA / "ipa-sounds" / "ʈʰ.opus", model=model)
    tokens["ʈ"].append(retroflex.frames(retroflex["tongue_tip_z"].argmax(keepdims=True)))
    groups = {f"/{phone}/  (n = {len(own)})": _median(own) for phone, own in tokens.items()}
    contact_sheet(Tract(), groups).savefig(DOCS / "contact-sheet.png", dpi=110)
    named = {"/n/": _median(tokens["n"])}
    contact_sheet(Tract(), named, names=True).savefig(DOCS / "head.png", dpi=130)


if __name__ == "__main__":
    main()
