"""One method's scores: of the tongue, and by speaker, take, channel, parameter and class of sound."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tonguetrace.corpus.description import by_speaker
from tonguetrace.corpus.take import Take
from tonguetrace.learning.phone_classes import MANNERS, fricative_places, manners
from tonguetrace.learning.reference import Reference
from tonguetrace.learning.scores import Comparison, Score, Scores
from tonguetrace.learning.targets import columns
from tonguetrace.tracks import Tracks
from tonguetrace.tract import anatomy

_SURFACE = slice(anatomy.ROOT, anatomy.APEX + 1)  # of the tongue's outline
_PARAMETERS = (*anatomy.PARAMETERS, "tongue_width")


@dataclass(frozen=True)
class OutlineError:
    """The RMS distance in mm between the tongue surfaces that fit the two sides, with its 95% interval."""

    rmse: float | None
    rmse_low: float | None
    rmse_high: float | None


@dataclass(frozen=True)
class PlaceScore:
    """The share of a place's frames whose estimate is nearest to that place's measured mean."""

    right: float
    frames: int


@dataclass(frozen=True)
class MethodScores:
    """All but `by_channel` and `by_parameter` are means over the tongue's channels.

    A contour, or a single tongue sensor, has no `outline` and no parameters.
    """

    name: str
    tongue: Score
    outline: OutlineError | None
    by_speaker: dict[str, Score]
    by_take: dict[str, Score]
    by_channel: dict[str, Score]
    by_parameter: dict[str, Score]
    by_manner: dict[str, Score]
    fricative_place: dict[str, PlaceScore]
    estimated: dict[str, Tracks] = field(repr=False)  # by take, as they were scored


def break_down(
    name: str, estimates: Mapping[Take, Tracks], reference: Reference, *, with_r: bool
) -> MethodScores:
    """Without `with_r` there is no correlation, which means nothing for an estimate that holds still."""
    scorer = _Scorer(estimates, reference, with_r)
    takes, tongue = list(estimates), reference.tongue_columns
    overall = scorer.scores(takes)
    fitted = list(scorer.parameters())
    return MethodScores(
        name=name,
        tongue=overall.mean(tongue),
        outline=scorer.outline_error(fitted) if fitted else None,
        by_speaker={speaker: scorer.scores(own).mean(tongue) for speaker, own in by_speaker(takes).items()},
        by_take={
            take.name: scorer.scores([take]).mean(tongue) for take in sorted(takes, key=lambda t: t.name)
        },
        by_channel=_defined(reference.targets.channels, overall.by_channel()),
        by_parameter=_defined(_PARAMETERS, Scores(fitted, with_r=with_r).by_channel()) if fitted else {},
        by_manner=_defined(MANNERS, scorer.by_manner()),
        fricative_place=scorer.fricative_place(),
        estimated={take.name: reference.tracks(take, pair.estimated) for take, pair in scorer.pairs.items()},
    )


def _defined(names: Sequence[str], scores: Sequence[Score]) -> dict[str, Score]:
    return {name: score for name, score in zip(names, scores, strict=True) if score.rmse is not None}


class _Scorer:
    def __init__(self, estimates: Mapping[Take, Tracks], reference: Reference, with_r: bool) -> None:
        self.reference, self.with_r = reference, with_r
        self.estimates = {take: tracks.at(reference.takes[take].time) for take, tracks in estimates.items()}
        self.pairs = {
            take: Comparison(
                take.speaker,
                reference.as_scored(take, columns(tracks, reference.targets.channels)),
                reference.as_scored(take, reference.takes[take].positions),
            )
            for take, tracks in self.estimates.items()
        }

    def scores(self, takes: Sequence[Take]) -> Scores:
        return Scores((self.pairs[take] for take in takes), with_r=self.with_r)

    def by_manner(self) -> list[Score]:
        classes = {take: manners(self.reference.takes[take].phones) for take in self.pairs}
        return [
            Scores(
                (self._tongue(take, classes[take] == manner) for take in self.pairs), with_r=self.with_r
            ).mean()
            for manner in MANNERS
        ]

    def parameters(self) -> Iterator[Comparison]:
        """The tongue model's parameters and width on both sides, for the speakers who have a tract."""
        for take, pair in self.pairs.items():
            if tract := self.reference.targets.tracts[take.speaker]:
                measured = tract.fit(self.reference.tracks(take, pair.measured))
                if self.reference.absolute and anatomy.PARAMETERS[0] in self.estimates[take]:
                    estimated = self.estimates[take].array(anatomy.PARAMETERS)
                else:
                    estimated = tract.fit(self.reference.tracks(take, pair.estimated))
                sides = (np.column_stack([side, tract.width(side)]) for side in (estimated, measured))
                yield Comparison(take.speaker, *sides)

    def outline_error(self, parameters: Sequence[Comparison]) -> OutlineError:
        def outlines(speaker: str, *sides: np.ndarray) -> Comparison:
            tract = self.reference.targets.tracts[speaker]
            assert tract is not None
            surfaces = (tract.free_outlines(side[:, : len(anatomy.PARAMETERS)], _SURFACE) for side in sides)
            # In one column, the error is that of a single coordinate; a distance has two.
            return Comparison(speaker, *(np.sqrt(2) * surface.reshape(-1, 1) for surface in surfaces))

        score = Scores(outlines(*pair) for pair in parameters).mean()
        return OutlineError(score.rmse, score.rmse_low, score.rmse_high)

    def fricative_place(self) -> dict[str, PlaceScore]:
        hits: dict[str, list[bool]] = {}
        for takes in by_speaker(list(self.pairs)).values():
            places = np.concatenate([fricative_places(self.reference.takes[take].phones) for take in takes])
            estimated = np.vstack([self._tongue(take).estimated for take in takes])
            measured = np.vstack([self._tongue(take).measured for take in takes])
            rows = (places != "") & np.isfinite(estimated + measured).all(axis=1)
            for place, right in _nearest_places(places[rows], estimated[rows], measured[rows]).items():
                hits.setdefault(place, []).extend(right)
        return {place: PlaceScore(float(np.mean(right)), len(right)) for place, right in hits.items()}

    def _tongue(self, take: Take, frames: np.ndarray | slice = slice(None)) -> Comparison:
        pair, tongue = self.pairs[take], self.reference.tongue_columns
        return Comparison(take.speaker, pair.estimated[frames][:, tongue], pair.measured[frames][:, tongue])


def _nearest_places(places: np.ndarray, estimated: np.ndarray, measured: np.ndarray) -> dict[str, np.ndarray]:
    """For each of a speaker's places, which of its frames are estimated nearest to its measured mean."""
    present = np.unique(places)
    if len(present) < 2:
        return {}
    prototypes = np.array([measured[places == place].mean(axis=0) for place in present])
    nearest = present[np.linalg.norm(estimated[:, None] - prototypes, axis=2).argmin(axis=1)]
    return {str(place): nearest[places == place] == place for place in present}
