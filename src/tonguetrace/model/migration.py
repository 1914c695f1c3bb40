"""Format 1, as tonguetrace 0.1.0 wrote it, in the terms of format 2.

What that format left to the code of its day is spelled out here, and must not follow the default model.
"""

from typing import Any

import numpy as np

from tonguetrace.phonetics.inventory import SILENCE

Arrays = dict[str, np.ndarray]

_CARD_KEYS = {"name", "method", "channels", "unit", "frame_rate", "hears", "face_inputs", "speakers"}
_OPTIONS = ("method", "features", "use", "face_set", "fusion", "target", "components")
_FRONT_END = {"level": "window", "peak_decay": 2.0}
_INVENTORY = (
    SILENCE,
    *"ɑ æ ʌ ɔ aʊ aɪ ɛ ɝ eɪ ɪ i oʊ ɔɪ ʊ u b t͡ʃ d ð f ɡ h d͡ʒ k l m n ŋ p ɹ s ʃ t θ v w j z ʒ".split(),
)
# The default model took its read-out and spread from texts 1 to 12 of two speakers of stem-e2va.
_SUMMARY_TAKES = [
    f"{speaker}{emotion}{text:02}"
    for speaker in ("CXYF", "JJWM")
    for emotion in ("NE", "MA", "IA", "MJ", "IJ", "MS", "IS")
    for text in range(1, 13)
]


def from_format_1(card: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], dict[str, Any]]:
    """The card and the statistics."""
    if missing := _CARD_KEYS - card.keys():
        raise ValueError(f"its card lacks {', '.join(sorted(missing))}")
    return _card(card), _statistics(arrays)


def _card(old: dict[str, Any]) -> dict[str, Any]:
    is_default, is_network = "takes" not in old, old["method"] == "network"
    has_phones = is_default or not is_network  # a regression holds the default's `speech` graph
    return {
        "name": old["name"],
        "licence": old.get("licence", ""),
        "front_end": _FRONT_END,
        "inputs": {
            "sound": old["hears"],
            "features": "spectra" if is_network else old["features"],
            "in_context": old["method"] == "quick",
            "face": old["face_inputs"],
            "face_set": old.get("face_set", "measures"),
        },
        "outputs": {
            "channels": old["channels"],
            "unit": old["unit"],
            "frame_rate": old["frame_rate"],
            "extras": ["phones", "goodness", "features"] if has_phones else [],
            "stream": is_default,
            "stream_delay": 3,
        },
        "inventory": {"symbols": _INVENTORY} if has_phones else None,
        "speakers": old["speakers"],
        "training": {
            "options": {name: old[name] for name in _OPTIONS if name in old},
            "takes": old.get("takes", []),
            "summary_takes": _SUMMARY_TAKES if is_default else [],
            "description": old.get("taught_by", ""),
        },
    }


def _statistics(arrays: Arrays) -> dict[str, Any]:
    found: dict[str, Any] = {
        name: arrays[name] for name in ("spread_without_input", "appearance", "voices") if name in arrays
    }
    if fusion := _under(arrays, "fusion"):
        found["fusion"] = fusion | {"camera_covariances": fusion["covariances"]}
    if coach := _under(arrays, "coach"):
        # Its scorer took evidence that the coach no longer gathers.
        found["coach"] = {"postures": coach["postures"]}
    if "face_mean" in arrays:
        found["face_scaling"] = {"mean": arrays["face_mean"], "scale": arrays["face_scale"]}
    found["regressions"] = {
        use: _regression(own) for use in ("sound", "face", "both") if (own := _under(arrays, use))
    }
    return found


def _regression(arrays: Arrays) -> dict[str, Any]:
    if "sound_weight" not in arrays:
        return {"mapping": _mapping(arrays), "spread": arrays["spread"]}
    late = {"face": _mapping(_under(arrays, "face")), "sound_weight": arrays["sound_weight"]}
    return {"mapping": _mapping(_under(arrays, "sound")), "late_fusion": late, "spread": arrays["spread"]}


def _mapping(arrays: Arrays) -> dict[str, Any]:
    """A layer was a pair of arrays such as `00.tanh.matrix` and `00.tanh.vector`."""
    stems = sorted(name.removesuffix(".matrix") for name in arrays if name.endswith(".matrix"))
    return {"layers": [(s.split(".")[1], arrays[f"{s}.matrix"], arrays[f"{s}.vector"]) for s in stems]}


def _under(arrays: Arrays, folder: str) -> Arrays:
    start = f"{folder}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
