"""Scoring a model, and comparing methods by cross-validation (Kjellström and Engwall, section 5)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tonguetrace.corpus.checks import tell_left_out
from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.learning.baselines import MEAN_SHAPE, baselines
from tonguetrace.learning.breakdown import break_down
from tonguetrace.learning.estimating import estimate_from_kept_features, estimate_take, estimated_channels
from tonguetrace.learning.evaluation_result import Evaluation
from tonguetrace.learning.inputs import with_available_inputs
from tonguetrace.learning.method import CHOICES, Method, combinations, paper_methods
from tonguetrace.learning.reference import Reference, narrowed
from tonguetrace.learning.splits import SPLITS, Fold, folds_of, held_out_masks, parted
from tonguetrace.learning.takes import takes_with_motion
from tonguetrace.learning.targets import Targets, is_tongue
from tonguetrace.learning.training import Trainer, check_requirements
from tonguetrace.model.file import Model, load_model
from tonguetrace.tracks import Progress, Tracks

FOLDS = 10  # as in the paper
Values = str | Sequence[str] | None


def evaluate(
    corpus: Corpus | PathLike,
    *,
    model: PathLike | Model | None = None,
    method: Values = None,
    features: Values = None,
    use: Values = None,
    face_set: Values = None,
    fusion: Values = None,
    target: Values = None,
    components: Values = None,
    paper: bool = False,
    split: str = "takes",
    folds: int = FOLDS,
    test_texts: str | Sequence[str] = (),
    without_pauses: bool = False,
    epochs: int | None = None,
    keep_faulty: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Score estimates against a corpus's measured motion, beside two baselines.

    With `model` (a model, its file, or "default"), that model is scored, on the takes that it did not
    learn from. Of `train`'s options it takes one `use`, by default the sound.

    Without it, methods are trained and compared. `method` to `components` are `train`'s options, and
    each may be a list: every combination is tried. The default method is "quick". `paper` compares
    Kjellström and Engwall's instead. Each of the `folds` holds out "takes", "texts" or "speakers" (`split`).

    `test_texts` scores those texts alone, in place of folds; "13-16" is a range. `without_pauses` scores
    only speech. `keep_faulty` also uses the takes that `check` would leave out. For a speaker that a model
    does not know, each take's mean is first removed from both sides.

    >>> result = evaluate(open_corpus("lab", texts=["1"]), model="default")
    >>> result.positions, result.methods[0].tongue.r > 0.7
    ("less each take's mean", True)
    """
    corpus = open_corpus(corpus)
    given = zip(CHOICES, (method, features, use, face_set, fusion, target, components), strict=True)
    options = {name: _as_list(values) for name, values in given if values}
    tested = {take.name for take in corpus.only(texts=_as_list(test_texts)).takes} if test_texts else None
    if model is not None:
        finished = load_model(None if model == "default" else model)
        chosen_use = _one_use(options, paper)
        takes = takes_with_motion(corpus, keep_faulty=keep_faulty)
        takes = parted(takes, _is_tested(takes, tested))[1] if tested else takes
        result = _score_model(finished, takes, chosen_use, without_pauses, progress)
    else:
        methods = _methods(options, paper, epochs)
        _check_folds(split, folds)
        takes = takes_with_motion(corpus, keep_faulty=keep_faulty)
        masks = [_is_tested(takes, tested)] if tested else held_out_masks(takes, split, folds)
        methods = _available(methods, takes[0], paper)
        result = _cross_validate(methods, takes, masks, split, without_pauses, epochs, progress)
        result = replace(result, split="held-out texts" if tested else split, folds=len(masks))
    return replace(result, source=corpus.source)


def _as_list(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _is_tested(takes: Sequence[Take], names: set[str]) -> np.ndarray:
    mask = np.array([take.name in names for take in takes])
    if not mask.any():
        raise TonguetraceError("no take of the test texts can be used; run tonguetrace check")
    return mask


def _one_use(options: dict[str, list[str]], paper: bool) -> str | None:
    uses = options.get("use", [])
    if paper or options.keys() - {"use"} or len(uses) > 1:
        raise TonguetraceError("--model scores one finished model, and takes no method options but one --use")
    return Method(use=uses[0]).use if uses else None


def _methods(options: dict[str, list[str]], paper: bool, epochs: int | None) -> list[Method]:
    if paper and options.keys() - {"target"}:
        raise TonguetraceError("--paper sets the methods itself, and takes no method option but --target")
    if paper:
        methods = [
            method for target in options.get("target", ["sensors"]) for method in paper_methods(target)
        ]
    else:
        methods = combinations(
            {"method": ["linear" if options.get("features") == ["lsp"] else "quick"]} | options
        )
    for method in methods:
        check_requirements(method, epochs)
    return methods


def _check_folds(split: str, folds: int) -> None:
    if split not in SPLITS:
        raise TonguetraceError(f"split is one of {', '.join(SPLITS)}, not {split!r}")
    if folds < 2:
        raise TonguetraceError(f"cross-validation needs two folds or more, not {folds}")


def _available(methods: Sequence[Method], take: Take, paper: bool) -> list[Method]:
    """Narrowed to the corpus's inputs, and less those that then differ only in what they do not use."""
    if paper and not take.has_sound:
        methods = [method for method in methods if method.use != "sound"]
    narrow = (with_available_inputs(method, take) for method in methods)
    return list({str(method): method for method in narrow}.values())


def _score_model(
    model: Model, takes: list[Take], use: str | None, without_pauses: bool, progress: Progress | None
) -> Evaluation:
    takes, left_out = _unseen_takes(model, takes)
    use, measured = _usable_input(model, takes[0], use), Targets.of(takes)
    targets = _shared_targets(model, measured)
    absolute = all(take.speaker in model.card.speakers for take in takes)
    reference = Reference.of(takes, targets, absolute=absolute, without_pauses=without_pauses)
    estimates = {}
    for number, take in enumerate(takes, 1):
        estimates[take] = estimate_take(model, take, use)
        if progress:
            progress(number / len(takes))
    # Baselines need takes to learn from, and here there are only the scored ones to fold.
    masks = held_out_masks(takes, "takes", FOLDS) if len(takes) > 1 else []
    folds = folds_of(takes, masks, each_speaker=absolute)
    result = _evaluation({f"{model.card.name} on {use}": estimates}, reference, folds)
    not_estimated = [name for name in measured.channels if name not in targets.channels]
    return replace(result, model=model.card.name, left_out=left_out, not_estimated=not_estimated)


def _unseen_takes(model: Model, takes: list[Take]) -> tuple[list[Take], list[str]]:
    """The takes that the model did not learn from, and the names of those that it did."""
    training = model.card.training
    unseen, seen = parted(takes, [training.used(take.name) for take in takes])
    why = "that the model was trained on" if training.takes else "that gave the model its summary figures"
    if not unseen and training.takes:
        raise TonguetraceError(
            "the model was trained on all of these takes; train on some with --texts and score on the "
            "others, or leave out --model to cross-validate"
        )
    if not unseen:
        raise TonguetraceError("all of these takes gave the model its summary figures; score it on others")
    names = [take.name for take in seen]
    tell_left_out(names, why)
    return unseen, names


def _usable_input(model: Model, take: Take, use: str | None) -> str:
    card = model.card
    can = {"sound": card.inputs.sound and take.has_sound, "face": bool(card.inputs.face or model.fusion)}
    usable = [side for side in can if can[side] and use in (None, side, "both")]
    if not usable and use != "face" and card.inputs.sound:
        raise TonguetraceError(f"{take.name}: has no sound for the model {card.name} to go by")
    if not usable:
        without = "a face" if use == "face" else "sound"
        raise TonguetraceError(f"the model {card.name} was trained without {without}")
    return "both" if use == "both" and len(usable) == 2 else usable[0]


def _shared_targets(model: Model, measured: Targets) -> Targets:
    card, targets = model.card, narrowed(measured, estimated_channels(model))
    if not any(is_tongue(name) for name in targets.channels):
        raise TonguetraceError(
            f"the model {card.name} gives none of this corpus's tongue points, such as {measured.channels[0]}"
        )
    if card.outputs.unit != targets.unit:
        raise TonguetraceError(
            f"the model {card.name} answers in {card.outputs.unit}, and the corpus is in {targets.unit}"
        )
    return targets


def _cross_validate(
    methods: Sequence[Method],
    takes: list[Take],
    masks: Sequence[np.ndarray],
    split: str,
    without_pauses: bool,
    epochs: int | None,
    progress: Progress | None,
) -> Evaluation:
    """Over takes and texts each speaker has models of their own, and absolute positions are scored."""
    known_speakers = split != "speakers"
    folds = folds_of(takes, masks, each_speaker=known_speakers)
    if starved := next((fold for fold in folds if not fold.taught), None):
        raise TonguetraceError(f"{starved.scored[0].speaker}: has too few {split} to hold some out")
    targets = Targets.of(takes)
    targets.tell_rare_points(takes)
    reference = Reference.of(takes, targets, absolute=known_speakers, without_pauses=without_pauses)
    estimates: dict[str, dict[Take, Tracks]] = {str(method): {} for method in methods}
    for number, fold in enumerate(folds):
        learned = {kind: Targets.of(fold.taught, kind) for kind in {method.target for method in methods}}
        for index, method in enumerate(methods, 1):
            model = Trainer.of(fold.taught, method, learned[method.target]).model_to_score(epochs)
            for take in fold.scored:
                estimates[str(method)][take] = estimate_from_kept_features(model, take, method.use)
            if progress:
                progress((number + index / len(methods)) / len(folds))
    return _evaluation(estimates, reference, folds)


def _evaluation(
    estimates: dict[str, dict[Take, Tracks]], reference: Reference, folds: Sequence[Fold]
) -> Evaluation:
    scored = {take: reference.takes[take] for take in next(iter(estimates.values()))}
    if folds and all(fold.taught for fold in folds):
        estimates = estimates | baselines(reference, folds)
    methods = [break_down(name, own, reference, with_r=name != MEAN_SHAPE) for name, own in estimates.items()]
    if methods[0].tongue.rmse is None:
        raise TonguetraceError("no frame has both an estimate and a measured tongue; run tonguetrace check")
    return Evaluation(
        methods=methods,
        speakers=sorted({take.speaker for take in scored}),
        takes=len(scored),
        unit=reference.targets.unit,
        positions="absolute" if reference.absolute else "less each take's mean",
        frames="without pauses" if reference.without_pauses else "all",
        phones=_source_of_phones(list(scored), reference),
        measured={
            take.name: reference.tracks(take, reference.as_scored(take, measured.positions))
            for take, measured in scored.items()
        },
    )


def _source_of_phones(takes: Sequence[Take], reference: Reference) -> str:
    unlabelled = [take for take in takes if not reference.takes[take].is_labelled]
    if not unlabelled:
        return "the corpus's labels"
    source = "model-labelled" if unlabelled[0].has_sound else "unknown"
    return source if len(unlabelled) == len(takes) else f"{source} in part"
