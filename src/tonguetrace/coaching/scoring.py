"""How good each aligned phone is, by a small network that was taught experts' scores."""

from collections.abc import Sequence

import numpy as np

from tonguetrace.coaching.alignment import Segment
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.model.file import Model
from tonguetrace.phones import PHONES

EXTRAS = ("phones", "goodness")
_FLOOR = -10.0


def heard_shares(heard: Estimate, segment: Segment) -> np.ndarray:
    """How much of each phone there is in a segment. Its middle counts most."""
    weights = np.hanning(segment.stop - segment.start + 2)[1:-1] + 0.2
    return weights @ np.exp(heard.phones[segment.start : segment.stop]) / weights.sum()


def evidence(heard: Estimate, segments: Sequence[Segment]) -> np.ndarray:
    """Segments × features: each phone's own, its neighbours', its word's and the whole take's."""
    posteriors = heard.phones.clip(_FLOOR)
    ratios = posteriors - posteriors.max(axis=1, keepdims=True)
    rows, shares = [], np.array([heard_shares(heard, segment) for segment in segments])
    for (phone, _, start, stop), share in zip(segments, shares, strict=True):
        own, goodness = posteriors[start:stop, phone], heard.goodness[start:stop, phone]
        nearby = posteriors[max(0, start - 2) : stop + 2, phone]
        sureness = posteriors[start:stop].max(axis=1).mean()
        rows.append(
            [
                ratios[start:stop, phone].mean(),
                np.log(share[phone] + 1e-4),
                goodness.mean(),
                own.mean(),
                own.max(),
                nearby.max(),
                goodness.min(),
                sureness,
                np.log(stop - start),
            ]
        )
    own = np.array(rows)
    words, main = np.array([segment.word for segment in segments]), own[:, :3]
    typical = [-0.5, -0.7, 3.0]  # of a good phone; a lone word has few neighbours to go by
    around = np.vstack([typical, main, typical])
    others = [
        (totals - main + 2 * np.array(typical)) / (counts + 1)
        for totals, counts in (
            (
                np.array([np.bincount(words, column) for column in main.T]).T[words],
                np.bincount(words)[words, None],
            ),
            (main.sum(axis=0), len(main)),
        )
    ]
    expected = np.eye(len(PHONES))[[segment.phone for segment in segments]]
    return np.hstack([own, around[:-2], around[2:], *others, expected, np.sqrt(shares)]).astype(np.float32)


def phone_scores(features: np.ndarray, model: Model) -> np.ndarray:
    """0 to 1: the experts' 0 to 2, halved."""
    return 1 / (1 + np.exp(-model.coach.scorer(features)[:, 0]))


def mismatch(heard: Estimate, segments: Sequence[Segment]) -> float:
    """How much worse the text explains the speech than the best phones would, for each frame of it."""
    posteriors, said = heard.phones.clip(_FLOOR), np.zeros(len(heard.phones), int)
    for phone, _, start, stop in segments:
        said[start:stop] = phone
    loss = posteriors.max(axis=1) - posteriors[np.arange(len(said)), said]
    # Each phone counts once, however long, and so does each tenth of a second of speech left over.
    left_over = (said == 0) & (posteriors[:, 0] < np.log(0.2))
    total = sum(loss[start:stop].mean() for _, _, start, stop in segments) + loss[left_over].sum() / 5
    # The extra phone lets a short word have one sound quite wrong, which is what a drill is for.
    return float(total / (len(segments) + left_over.sum() / 5 + 1))
