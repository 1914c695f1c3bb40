"""Do the shapes of acoustic curves go with those of the lips? (Goecke et al. 2001, sections 3 and 4)"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from pathlib import Path

import numpy as np

from tonguetrace.corpus.checks import usable_takes
from tonguetrace.corpus.description import Corpus, open_corpus
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.learning.regressors import fit_regression
from tonguetrace.learning.scores import RESAMPLES, correlation, middle_95, resampling_weights, with_interval
from tonguetrace.learning.splits import fold_masks
from tonguetrace.studies.canonical import Components, canonical_by_chance, first_canonical
from tonguetrace.studies.cases import Cases, choose_cases
from tonguetrace.studies.tokens import ACOUSTIC, Token, Tokenising, tokens_of_all
from tonguetrace.tracks import Progress

PERMUTATIONS = 1999
ALL = "all"  # in place of a label, for the mean over them
# A visual feature that correlates this well with another adds nothing. The paper drops one at 0.97.
_REPEATS = 0.95
_FOLDS = 5


@dataclass(frozen=True)
class CurveCorrelation:
    """The first canonical correlation of two acoustic features with two visual ones, for one label.

    `_low` and `_high` bound the middle 95%: of the permutations for `r_by_chance`, and of a bootstrap over
    cases for `r_held_out`. `structure` has each component's correlation with its side's variate.
    """

    label: str
    cases: int
    acoustic: str
    visual: str
    r: float
    r_by_chance: float
    r_by_chance_low: float
    r_by_chance_high: float
    r_held_out: float | None
    r_held_out_low: float | None
    r_held_out_high: float | None
    p: float
    p_corrected: float
    structure: dict[str, float]


@dataclass(frozen=True)
class CurveLoading:
    """One point of a principal component. `position` runs from 0 to 1 through the token."""

    label: str
    feature: str
    component: int
    variance_share: float
    position: float
    loading: float


@dataclass(frozen=True)
class CurvePrediction:
    """How much of an acoustic curve the face predicts, beyond the label's mean curve."""

    label: str
    feature: str
    r2_held_out: float | None
    r2_held_out_low: float | None
    r2_held_out_high: float | None


@dataclass(frozen=True)
class CurveStudy:
    """What `study_curves` found."""

    cases: str  # "speakers" or "tokens"
    components: int  # of each feature's curve
    dropped_features: dict[str, str]  # and why
    labels_left_out: list[str]  # for too few cases
    correlations: list[CurveCorrelation]
    loadings: list[CurveLoading]
    prediction: list[CurvePrediction]
    mean_prediction: list[CurvePrediction]
    source: Path | None = field(default=None, repr=False)  # the corpus


def study_curves(
    corpus: Corpus | PathLike,
    *,
    labels: str | Sequence[str] = (),
    cut: str = Tokenising.cut,
    tier: str | None = None,
    points: tuple[int, int] = Tokenising.points,
    spline: bool = False,
    analysis: str = Tokenising.analysis,
    least_voiced: float = Tokenising.least_voiced,
    permutations: int = PERMUTATIONS,
    keep_faulty: bool = False,
    progress: Progress | None = None,
) -> CurveStudy:
    """Correlate the shapes of F0, formant and energy curves with those of the lips, label by label.

    Tokens are the intervals of `tier`, or with `cut="closures"` the stretches between two lip closures;
    `labels` picks some. Their acoustic and visual curves are resampled to `points`, linearly or by a
    `spline`. `analysis` is as for `measure_acoustics`. A token needs `least_voiced` of its frames voiced.
    `keep_faulty` also uses the takes that `check` would leave out.

    >>> study = study_curves(open_corpus("lab"), labels=["AE"], permutations=199)
    >>> study.cases, max(study.correlations, key=lambda row: row.r_held_out).p_corrected < 0.05
    ('tokens', True)
    """
    corpus = open_corpus(corpus)
    if permutations < 1:
        raise TonguetraceError(f"permutations must be above 0, not {permutations}")
    wanted = [labels] if isinstance(labels, str) else list(labels)
    tokenising = Tokenising(cut, tier, points, spline, analysis, least_voiced)
    tokens = tokens_of_all(usable_takes(corpus, keep_faulty=keep_faulty).takes, tokenising, progress)
    found = {token.label for token in tokens}
    if found and (unknown := [label for label in wanted if label not in found]):
        raise TonguetraceError(
            f"no voiced token has the label {', '.join(unknown)}; there are {' '.join(sorted(found)[:60])}"
        )
    chosen = [token for token in tokens if not wanted or token.label in wanted]
    return replace(analyse_curves(chosen, permutations=permutations), source=corpus.source)


def analyse_curves(tokens: Sequence[Token], *, permutations: int = PERMUTATIONS) -> CurveStudy:
    if not tokens:
        raise TonguetraceError(
            "there are no voiced tokens with a face; the corpus needs labels, or lip closures to --cut at"
        )
    visual, dropped = _distinct_visual_features(tokens)
    design, cases = choose_cases(tokens, [*ACOUSTIC, *visual])
    rng = np.random.default_rng(0)
    labels = [_Label(label, own, design.components, permutations, rng) for label, own in cases.items()]
    feature_pairs = list(product(combinations(ACOUSTIC, 2), combinations(visual, min(2, len(visual)))))
    tests = [label.correlate(acoustic, seen) for label in labels for acoustic, seen in feature_pairs]
    explained = {label.name: {name: label.explained(name, visual) for name in ACOUSTIC} for label in labels}
    return CurveStudy(
        cases=design.cases,
        components=design.components,
        dropped_features=dropped,
        labels_left_out=sorted({token.label for token in tokens} - set(cases)),
        correlations=_with_p_values(tests),
        loadings=[loading for label in labels for loading in label.loadings()],
        prediction=[
            CurvePrediction(label, feature, *with_interval(draws))
            for label, features in explained.items()
            for feature, draws in features.items()
        ],
        mean_prediction=[
            CurvePrediction(
                ALL, name, *with_interval(np.mean([own[name] for own in explained.values()], axis=0))
            )
            for name in ACOUSTIC
        ],
    )


class _Label:
    """One label's cases as component scores, with the folds and the draws that all its tests share."""

    def __init__(
        self, name: str, cases: Cases, components: int, permutations: int, rng: np.random.Generator
    ) -> None:
        self.name, self.curves = name, cases.curves
        self.components = {name: Components.of(curves, components) for name, curves in self.curves.items()}
        self.scores = {name: self.components[name].scores(curves) for name, curves in self.curves.items()}
        # A fold's components are those of the cases that it does not hold out.
        self.folds = [
            (held, {name: Components.of(c[~held], components).scores(c) for name, c in self.curves.items()})
            for held in fold_masks([str(case) for case in range(len(cases))], _FOLDS)
        ]
        self.orders = np.tile(np.arange(len(cases)), (permutations, 1))
        for block in np.unique(cases.blocks):
            self.orders[:, cases.blocks == block] = rng.permuted(
                self.orders[:, cases.blocks == block], axis=1
            )
        self.weights = resampling_weights(len(cases), RESAMPLES, rng.spawn(1)[0])

    def correlate(
        self, acoustic: Sequence[str], visual: Sequence[str]
    ) -> tuple[CurveCorrelation, np.ndarray]:
        """The test, still without its p-values, and its r for each permutation."""
        sides = _side_by_side(self.scores, acoustic), _side_by_side(self.scores, visual)
        r, weights = first_canonical(*sides)
        by_chance = canonical_by_chance(*sides, self.orders)
        structure = self._structure("acoustic", acoustic, weights[0]) | self._structure(
            "visual", visual, weights[1]
        )
        test = CurveCorrelation(
            self.name,
            self.orders.shape[1],
            " + ".join(acoustic),
            " + ".join(visual),
            r,
            float(by_chance.mean()),
            *middle_95(by_chance),
            *with_interval(self._held_out_r(acoustic, visual)),
            p=1.0,
            p_corrected=1.0,
            structure=structure,
        )
        return test, by_chance

    def explained(self, feature: str, visual: Sequence[str]) -> np.ndarray:
        """Held-out R² of an acoustic curve from the face, for the cases and for each bootstrap of them."""
        curves = self.curves[feature]
        from_face, from_mean = np.zeros((2, *curves.shape))
        for held, scores in self.folds:
            face = _side_by_side(scores, visual)
            ridge = fit_regression("quick", face[~held], curves[~held], np.arange((~held).sum()))
            from_face[held], from_mean[held] = ridge(face[held]), curves[~held].mean(axis=0)
        error, baseline = (
            self.weights @ ((guess - curves) ** 2).sum(axis=1) for guess in (from_face, from_mean)
        )
        return 1 - error / (baseline + 1e-30)

    def loadings(self) -> Iterator[CurveLoading]:
        for feature, found in self.components.items():
            for number, (axis, share) in enumerate(zip(found.axes, found.variance_shares, strict=True), 1):
                for position, loading in zip(np.linspace(0, 1, len(axis)), axis, strict=True):
                    yield CurveLoading(
                        self.name, feature, number, float(share), float(position), float(loading)
                    )

    def _held_out_r(self, acoustic: Sequence[str], visual: Sequence[str]) -> np.ndarray:
        """The variates' correlation on cases that neither components nor weights have seen."""
        heard, seen = np.zeros((2, self.orders.shape[1]))
        for held, scores in self.folds:
            first, second = _side_by_side(scores, acoustic), _side_by_side(scores, visual)
            first_weights, second_weights = first_canonical(first[~held], second[~held])[1]
            heard[held], seen[held] = first[held] @ first_weights, second[held] @ second_weights
        sizes = np.sqrt((self.weights @ heard**2) * (self.weights @ seen**2))
        return self.weights @ (heard * seen) / (sizes + 1e-30)

    def _structure(self, side: str, features: Sequence[str], weights: np.ndarray) -> dict[str, float]:
        scores = _side_by_side(self.scores, features)
        variate = np.broadcast_to((scores @ weights)[:, None], scores.shape)
        names = [
            f"{side}_{number}_pc{component + 1}"
            for number, feature in enumerate(features, 1)
            for component in range(self.scores[feature].shape[1])
        ]
        return dict(zip(names, np.nan_to_num(correlation(scores, variate)).tolist(), strict=True))


def _side_by_side(scores: dict[str, np.ndarray], features: Sequence[str]) -> np.ndarray:
    return np.hstack([scores[feature] for feature in features])


def _with_p_values(tests: Sequence[tuple[CurveCorrelation, np.ndarray]]) -> list[CurveCorrelation]:
    """Each test's own, and corrected for all of them by Westfall and Young's maximum statistic."""
    draws = np.arctanh(np.array([np.r_[test.r, by_chance] for test, by_chance in tests]).clip(0, 1 - 1e-9))
    # Labels differ in their counts, so each test is first put on its own null's scale.
    draws = (draws - draws.mean(axis=1, keepdims=True)) / (draws.std(axis=1, keepdims=True) + 1e-12)
    found = draws[:, :1] - 1e-9
    own, corrected = (draws >= found).mean(axis=1), (draws.max(axis=0) >= found).mean(axis=1)
    return [
        replace(test, p=float(p), p_corrected=float(p_corrected))
        for (test, _), p, p_corrected in zip(tests, own, corrected, strict=True)
    ]


def _distinct_visual_features(tokens: Sequence[Token]) -> tuple[list[str], dict[str, str]]:
    """Those that every token has and that repeat no other; and why each of the others is dropped."""
    kept: dict[str, np.ndarray] = {}
    dropped = {}
    for name in dict.fromkeys(name for token in tokens for name in token.curves if name not in ACOUSTIC):
        if not all(name in token.curves for token in tokens):
            dropped[name] = "is missing from some takes"
            continue
        values = np.concatenate([token.curves[name] for token in tokens])[:, None]
        twins = [other for other in kept if abs(correlation(values, kept[other])[0]) > _REPEATS]
        if twins:
            dropped[name] = f"repeats {twins[0]}"
        else:
            kept[name] = values
    if not kept:
        raise TonguetraceError("the takes have no face measure in common")
    return list(kept), dropped
