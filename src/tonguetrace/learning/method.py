"""What to learn from, what to learn, and how."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from tonguetrace.errors import TonguetraceError

CHOICES = {
    "method": ("network", "quick", "linear", "pls", "mlp", "svr", "rvm"),
    "features": ("encoder", "lsp"),
    "use": ("sound", "face", "both"),
    "face_set": ("measures", "markers", "frontal", "depth", "appearance", "measures+appearance"),
    "fusion": ("early", "late"),
    "target": ("sensors", "parameters"),
    "components": ("independent", "principal"),
}


@dataclass(frozen=True)
class Method:
    """The options of `train`. `use="both"` falls back on whichever input a corpus has."""

    method: str = "network"
    features: str = "encoder"
    use: str = "both"
    face_set: str = "measures"
    fusion: str = "early"
    target: str = "sensors"
    components: str = "independent"

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise TonguetraceError(f"{name} is one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if self.method == "network" and (self.features, self.fusion) != ("encoder", "early"):
            raise TonguetraceError("--features lsp and --fusion late need another --method, such as linear")

    @property
    def frame_rate(self) -> float:
        # The paper frames its line spectrum pairs at the rate of its motion capture.
        return 60.0 if self.features == "lsp" else 50.0

    @property
    def streams(self) -> bool:
        """The papers' regressions are there to be compared, and get no stream."""
        return self.method in ("network", "quick") and self.use != "face"

    def __str__(self) -> str:
        """Names only the options that matter, so two methods of one name give the same model."""
        sound = "sound (lsp)" if self.features == "lsp" else "sound"
        face = f"face ({self.face_set})"
        if "appearance" in self.face_set:
            face = f"face ({self.face_set}, {self.components})"
        inputs = {"sound": sound, "face": face, "both": f"{sound} and {face}, {self.fusion} fusion"}
        name = f"{self.method} on {inputs[self.use]}"
        return f"{name}, to parameters" if self.target == "parameters" else name


def combinations(options: Mapping[str, Sequence[str]]) -> list[Method]:
    """A method for every combination of these options' values."""
    return [Method(**dict(zip(options, values, strict=True))) for values in product(*options.values())]


def paper_methods(target: str) -> list[Method]:
    """Kjellström and Engwall's questions: do the face, its depth and a non-linear map help? Which fusion?"""
    frontal = [("sound", "early"), ("face", "early"), ("both", "early"), ("both", "late")]
    return [
        *(Method("linear", "lsp", use, "frontal", fusion, target) for use, fusion in frontal),
        *(Method("linear", "lsp", "both", face_set, "early", target) for face_set in ("depth", "markers")),
        *(Method("mlp", "lsp", use, "frontal", fusion, target) for use, fusion in frontal),
    ]
