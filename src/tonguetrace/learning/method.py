"""What to learn from, what to learn, and how."""

from dataclasses import dataclass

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

    def __str__(self) -> str:
        sound = "sound" + " (lsp)" * (self.features == "lsp")
        kind = f", {self.components}" * ("appearance" in self.face_set)
        face = f"face ({self.face_set}{kind})"
        inputs = {"sound": sound, "face": face, "both": f"{sound} and {face}, {self.fusion} fusion"}
        return f"{self.method} on {inputs[self.use]}" + ", to parameters" * (self.target == "parameters")
