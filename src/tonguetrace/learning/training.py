"""From a corpus to a model of its speakers, which goes wherever the default model does."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from tonguetrace.cores import one_blas_thread
from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, require
from tonguetrace.inversion.estimators import estimate_sound
from tonguetrace.inversion.voices import voice_print
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SAMPLE_RATE, open_sound
from tonguetrace.io.writing import Output, claim, remove_leftovers, remove_result
from tonguetrace.learning import regression
from tonguetrace.learning.batches import Example
from tonguetrace.learning.inputs import FaceInputs, with_available_inputs
from tonguetrace.learning.method import Method
from tonguetrace.learning.splits import fold_masks, inner_groups, parted
from tonguetrace.learning.takes import samples_of, takes_with_motion
from tonguetrace.learning.targets import Targets
from tonguetrace.model.card import Card, Inputs, Outputs, Speaker, Training
from tonguetrace.model.file import Model, load_model
from tonguetrace.model.statistics import FaceScaling
from tonguetrace.motion.means import known_mean, less_mean
from tonguetrace.tracks import Progress

MODEL_SUFFIXES = (".model", "")
# The network stops on one part in this many, or on about this many takes if that is fewer.
_HELD_OUT_PARTS, _MOST_HELD_OUT = 12, 60
_VOICE_SECONDS = 60  # of a take, for its voice print
_VOICE_PENALTY = 0.02  # there are more bands than takes, and a print's values are near 1


def train(
    corpus: Corpus | PathLike,
    output: PathLike | None = None,
    *,
    method: str | None = None,
    features: str = Method.features,
    use: str = Method.use,
    face_set: str = Method.face_set,
    fusion: str = Method.fusion,
    target: str = Method.target,
    components: str = Method.components,
    epochs: int | None = None,
    keep_faulty: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> Model:
    """Learn a corpus's measured motion, or its tongue contours, from its sound and face.

    The model answers in each speaker's own frame. It carries the default model that it started from, so
    it keeps that one's phones, and does not change when the default does.

    - `output`: where to save it. The network then keeps a checkpoint beside it, and resumes from there.
    - `method`: "network" (the default and the best), "quick", or one of the papers' regressions: "linear"
      (the default for `features="lsp"`), "pls", "mlp", "svr" or "rvm". Those have no stream.
    - `features`: a regression's input from the sound, "encoder" or "lsp".
    - `use`: "sound", "face", or "both" for whichever of them the corpus has.
    - `face_set`: "measures", "markers", "frontal", "depth", "appearance" or "measures+appearance".
      The `components` of the appearance are "independent" or "principal".
    - `fusion`: "early" for one regression on both inputs, or "late" for one on each.
    - `target`: "sensors", which also means a contour's points, or the tongue model's "parameters".
    - `epochs`: the network's most passes over the data.
    - `keep_faulty`: also use the takes that `check` would leave out.

    >>> model = train(open_corpus("lab", speakers=["A"], texts=["1-3"]), method="quick", use="sound")
    >>> invert("speech.wav", model=model).provenance["speaker"]
    'A'
    """
    corpus = open_corpus(corpus)
    method = method or ("linear" if features == "lsp" else "network")
    chosen = Method(method, features, use, face_set, fusion, target, components)
    check_requirements(chosen, epochs)
    saved = checkpoint = None
    if output is not None:
        saved = claim(output, suffixes=MODEL_SUFFIXES, inputs=corpus.files, force=force, command="train")
    if saved and method == "network":
        checkpoint = _claim_checkpoint(saved)
    takes = takes_with_motion(corpus, keep_faulty=keep_faulty)
    targets = Targets.of(takes, target)
    targets.tell_rare_points(takes)
    trainer = Trainer.of(takes, chosen, targets, name=saved.path.name if saved else "model")
    model = trainer.whole_model(epochs, checkpoint, progress)
    if saved:
        model.save(saved)
    if checkpoint:
        remove_result(checkpoint.path)
        remove_leftovers([checkpoint])
    return model


def check_requirements(method: Method, epochs: int | None) -> None:
    """Refuse, before any take is read, what could not be trained."""
    if epochs is not None and epochs < 1:
        raise TonguetraceError(f"epochs must be above 0, not {epochs}")
    if method.method == "network":
        require("torch", "train")
        require("onnx", "train")
    elif method.method in ("mlp", "svr", "rvm"):
        require("sklearn", "train")


def _claim_checkpoint(model: Output) -> Output:
    path = model.path.with_name(f"{model.path.name}.checkpoint")
    # The user did not name this file, so it may replace only an earlier checkpoint of this corpus.
    return claim(path, inputs=model.inputs, force=model.force, command="train (checkpoint)", in_folder=True)


@dataclass(frozen=True)
class Trainer:
    """One method on some takes."""

    takes: Sequence[Take]
    method: Method
    targets: Targets
    face: FaceInputs
    base: Model
    name: str

    @classmethod
    def of(cls, takes: Sequence[Take], method: Method, targets: Targets, name: str = "model") -> "Trainer":
        method = with_available_inputs(method, takes[0])
        return cls(takes, method, targets, FaceInputs.of(takes, method), load_model(), name)

    def whole_model(self, epochs: int | None, checkpoint: Output | None, progress: Progress | None) -> Model:
        """With spreads, a stream and its speakers' voices."""
        if self.method.method == "network":
            model = self._network(epochs, checkpoint, progress)
        else:
            rows = self._rows()
            model = replace(
                self._model(rows.target), regressions=regression.fit_regressions(rows, self.method)
            )
        if self.method.streams:
            read_out = regression.fit_stream_read_out(self.takes, self.base, self.targets)
            card = replace(model.card, outputs=replace(model.card.outputs, stream=True))
            model = replace(model, card=card, stream_read_out=read_out)
        if len(self.targets.rest) > 1 and self.takes[0].has_sound:
            model = replace(model, voices=self._voice_classifier())
        return model

    def model_to_score(self, epochs: int | None) -> Model:
        """Only what a mean from the inputs that were asked for needs, which for a regression is one fit."""
        if self.method.method == "network":
            return self._network(epochs)
        rows, use = self._rows(), regression.uses_of(self.method)[-1]
        return replace(
            self._model(rows.target), regressions={use: regression.fit_use(rows, self.method, use)}
        )

    def _rows(self) -> regression.Rows:
        return regression.stack_rows(self.takes, self.base, self.method, self.targets, self.face)

    def _network(
        self, epochs: int | None, checkpoint: Output | None = None, progress: Progress | None = None
    ) -> Model:
        from tonguetrace.learning.finetuning import EPOCHS, fine_tune

        if len(self.takes) < 2:
            raise TonguetraceError(
                "the network needs two takes, one to stop on; for a single take use --method quick"
            )
        faces = [self.face.values(take, self.method.frame_rate) for take in self.takes]
        scaling = _face_scaling(np.vstack(faces))
        examples = [
            self._example(take, (face - scaling.mean) / scaling.scale)
            for take, face in zip(self.takes, faces, strict=True)
        ]
        parts = max(_HELD_OUT_PARTS, len(examples) // _MOST_HELD_OUT)
        taught, held_out = parted(examples, fold_masks(inner_groups(self.takes), parts)[0])
        with one_blas_thread():
            graph = fine_tune(
                self.base,
                taught,
                held_out,
                self.method.use,
                epochs=epochs or EPOCHS,
                checkpoint=checkpoint,
                progress=progress,
            )
        model = self._model(np.vstack([example.target for example in examples]))
        return replace(model, graphs={"speech": graph}, face_scaling=scaling)

    def _example(self, take: Take, face: np.ndarray) -> Example:
        samples = samples_of(take)
        sound = open_sound(samples, sample_rate=SAMPLE_RATE)
        flags = take.kept((self.base, "flags"), lambda: estimate_sound(self.base, sound).flags)
        return Example(samples, face, self.targets.movement(take, self.method.frame_rate), flags)

    def _model(self, movement: np.ndarray) -> Model:
        """All but the network or the regressions."""
        spread = np.nanstd(movement, axis=0).astype(np.float32)
        return Model(self._card(), {}, spread, appearance=self.face.basis, base=self.base)

    def _card(self) -> Card:
        method, targets, base = self.method, self.targets, self.base.card
        features: Literal["lsp", "encoder"] = "lsp" if method.features == "lsp" else "encoder"
        inputs = Inputs(
            sound=method.use != "face",
            features="spectra" if method.method == "network" else features,
            in_context=method.method == "quick",
            face=self.face.names,
            face_set=method.face_set,
        )
        speakers = {
            speaker: Speaker(
                tuple(targets.rest[speaker].round(4).tolist()), tract.to_json() if tract else None
            )
            for speaker, tract in targets.tracts.items()
        }
        return Card(
            name=self.name,
            licence=base.licence,
            front_end=base.front_end,
            inputs=inputs,
            outputs=Outputs(tuple(targets.channels), targets.unit, method.frame_rate, base.outputs.extras),
            inventory=base.inventory,
            speakers=speakers,
            training=Training(asdict(method), tuple(take.name for take in self.takes)),
        )

    def _voice_classifier(self) -> np.ndarray:
        """Ridge regression from each take's voice print to its speaker."""
        prints = np.array(
            [voice_print(samples_of(take)[: _VOICE_SECONDS * SAMPLE_RATE]) for take in self.takes]
        )
        speakers = np.equal.outer([take.speaker for take in self.takes], list(self.targets.rest))
        return np.linalg.solve(
            prints.T @ prints + _VOICE_PENALTY * np.eye(prints.shape[1]), prints.T @ speakers
        )


def _face_scaling(faces: np.ndarray) -> FaceScaling:
    spread = np.sqrt(known_mean(less_mean(faces) ** 2))
    return FaceScaling(np.nan_to_num(known_mean(faces)), np.nan_to_num(spread, nan=1.0) + 1e-6)
