"""Constrictions and contrasts in VoxAngeles's 28 languages, within its hand-corrected intervals."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.common import DATA
from benchmarks.tables import record
from tonguetrace import Tracks, invert, read_labels

_TIP, _BODY = "tip_constriction_degree", "body_constriction_degree"
# The sounds, their gap, and the mm that it must be under.
CONSTRICTIONS = (
    ("p b m", "lip_aperture", 1.0),
    ("t d n", _TIP, 1.5),
    ("k ɡ", _BODY, 1.5),
    ("ŋ", _BODY, 1.5),
    ("ɲ c ɟ", _BODY, 1.5),
    ("r ɾ", _TIP, 1.5),
    ("x ɣ χ", _BODY, 3.0),
)
_OPEN_VOWELS, _TOUCHING = "a e o ɛ ɔ", 0.5
_ORAL = "i e ɛ a ɔ o u"
_NASAL = " ".join(unicodedata.normalize("NFC", f"{vowel}\N{COMBINING TILDE}") for vowel in _ORAL.split())
# The first sounds should have more of the channel than the second.
CONTRASTS = (
    ("y ø œ ʏ", "i e ɛ", "lip_protrusion"),
    ("u o", "ɯ ɤ ɨ", "lip_protrusion"),
    ("k x ɡ ɣ", "q χ ʁ ɢ", "tongue_dorsum_x"),
    ("t d n l s ɾ", "ʈ ɖ ɳ ɭ ɽ ʂ ɻ", "tongue_tip_x"),
    (_NASAL, _ORAL, "velum"),
    ("e", "ɛ", "tongue_body_z"),
    ("o", "ɔ", "tongue_dorsum_z"),
)


@dataclass(frozen=True)
class Token:
    language: str
    tracks: Tracks
    start: float
    end: float

    def least(self, channel: str) -> float:
        inside = (self.tracks.time >= self.start) & (self.tracks.time <= self.end)
        return float(self.tracks[channel][inside].min()) if inside.any() else self.middle(channel)

    def middle(self, channel: str) -> float:
        """The mean over its middle 40%."""
        times = self.start + np.linspace(0.3, 0.7, 5) * (self.end - self.start)
        return float(np.interp(times, self.tracks.time, self.tracks[channel]).mean())


def tokens_by_symbol() -> dict[str, list[Token]]:
    """Marks of length and aspiration are ignored."""
    tokens = defaultdict(list)
    for path in sorted(DATA.glob("voxangeles/*/*.opus")):
        tracks, tiers = invert(path), read_labels(path.with_suffix(".TextGrid"))
        for start, end, label in tiers.get("phones") or tiers["phone"]:
            symbol = unicodedata.normalize("NFC", re.sub("[ːˑʰʱ]", "", label.strip())).replace("g", "ɡ")
            tokens[symbol].append(Token(path.parent.name, tracks, start, end))
    return tokens


def right_way(first: list[Token], second: list[Token], channel: str) -> float:
    """The share of pairs, within each language, in which the first has more."""
    pairs = []
    for language in {token.language for token in first}:
        ours, theirs = ([t.middle(channel) for t in own if t.language == language] for own in (first, second))
        pairs.append(np.greater.outer(ours, theirs).ravel())
    return float(np.concatenate(pairs).mean())


def main() -> None:
    by_symbol = tokens_by_symbol()

    def tokens(symbols: str) -> list[Token]:
        return [token for symbol in symbols.split() for token in by_symbol[symbol]]

    rows = [
        {"Sounds": symbols, "Gap under, mm": limit, "Tokens": len(tokens(symbols))}
        | {"Share": np.mean([token.least(channel) < limit for token in tokens(symbols)])}
        for symbols, channel, limit in CONSTRICTIONS
    ]
    vowels = tokens(_OPEN_VOWELS)
    touching = np.mean([min(map(vowel.least, ("lip_aperture", _TIP, _BODY))) < _TOUCHING for vowel in vowels])
    rows += [
        {"Sounds": "Mean of the seven", "Share": np.mean([row["Share"] for row in rows])},
        {
            "Sounds": f"{_OPEN_VOWELS}, which should not touch",
            "Gap under, mm": _TOUCHING,
            "Tokens": len(vowels),
            "Share": touching,
        },
    ]
    record("constrictions", rows, {"Share": ".0%", "Gap under, mm": "g"})

    rows = [
        {"Sounds": first, "Against": second, "Column": f"`{channel}`"}
        | {"Pairs the right way": right_way(tokens(first), tokens(second), channel)}
        for first, second, channel in CONTRASTS
    ]
    mean = np.mean([row["Pairs the right way"] for row in rows])
    record(
        "contrasts",
        [*rows, {"Sounds": "Mean of the seven", "Pairs the right way": mean}],
        {"Pairs the right way": ".2f"},
    )


if __name__ == "__main__":
    main()
