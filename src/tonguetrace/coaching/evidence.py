"""The numbers from which a phone is scored, and an attempt is told from other sound.

None of them depends on the model's inventory. `training/coach.py` fits a small network to each set.
"""

import numpy as np

from tonguetrace.alignment.posteriors import STEP
from tonguetrace.coaching.attempt import WordsFound
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.phones_heard import FLOOR, PhoneHeard
from tonguetrace.coaching.sounds import Sounds
from tonguetrace.coaching.target import Target
from tonguetrace.model.coach_statistics import CoachStatistics

PHONE_EVIDENCE = (
    *("ratio", "share", "goodness", "match"),  # these four are also taken from the phones around
    *("against_rival", "against_omission", "best_frame", "least_goodness", "sureness", "rival_distance"),
    *("length", "variants", "may_drop", "is_first", "is_last", "is_unstressed"),
)
_SHARED = 4
_TYPICAL = np.array([2.0, -0.5, 3.0, -0.5])  # of a good phone; a lone word has few neighbours to go by
ATTEMPT_EVIDENCE = (
    *("match", "match_but_worst", "right_share", "vowel_match", "goodness", "sureness", "phones"),
    *(
        "said_share",
        "added_share",
        "unexplained_share",
        "in_silence",
        "over_background",
        "under_peak",
        "tempo",
    ),
)
_CAP = 1.4  # lets only a likely swap lower a score; chosen on held-out training speakers
_QUIET = 30.0  # dB under the voice; a background any fainter says nothing more

# For a model in format 1, which has no networks for this evidence: logistic regressions on the examples of
# `training/coach.py`, as the default model of 0.1.0 hears them.
_PLAIN_SCORER = {"bias": 2.93, "ratio": 0.23, "share": 0.47, "goodness": 0.07, "match": 0.18}
_PLAIN_GATE = {"bias": -1.5} | dict(
    zip(
        ATTEMPT_EVIDENCE,
        (1.24, 2.69, 1.88, -0.15, -0.49, 3.26, 1.26, 2.96, -5.48, -2.31, 0.07, 0.7, -1.45, -2.0),
        strict=True,
    )
)


def phone_scores(evidence: np.ndarray, statistics: CoachStatistics) -> np.ndarray:
    """0 to 1: the experts' 0 to 2, halved.

    Experts seldom met another sound altogether in a good speaker, so the network that knows those sets a cap.
    """
    if statistics.scorer is None or statistics.swaps is None:
        return _logistic(_linear(evidence, PHONE_EVIDENCE, _PLAIN_SCORER))
    cap = _CAP * _logistic(statistics.swaps(evidence))
    return np.minimum(_logistic(statistics.scorer(evidence)), cap)[:, 0]


def is_attempt(evidence: np.ndarray, statistics: CoachStatistics) -> bool:
    if statistics.gate is None:
        return bool(_linear(evidence[None], ATTEMPT_EVIDENCE, _PLAIN_GATE)[0] > 0)
    return bool(statistics.gate(evidence[None])[0, 0] > 0)


def phone_evidence(phones: list[PhoneHeard], heard: Heard, sounds: Sounds) -> np.ndarray:
    """Phones × evidence: `PHONE_EVIDENCE`, that of its neighbours, word and take, and IPA features."""
    own = np.array([_own_evidence(phone, heard, sounds) for phone in phones])
    main = own[:, :_SHARED]
    around = np.vstack([_TYPICAL, main, _TYPICAL])
    words = np.cumsum([phone.position == 0 for phone in phones])
    spoken = sum(phone.length for phone in phones)
    take = [
        np.log(min(len(phones), 30)),
        np.log(spoken / len(phones)),
        spoken / (phones[-1].frames.stop - phones[0].frames.start),
    ]
    return np.hstack(
        [
            own,
            around[:-2],
            around[2:],
            _mean_of_the_others(main, words),
            _mean_of_the_others(main, np.zeros_like(words)),
            np.tile(take, (len(phones), 1)),
            sounds.features[[sounds.column(phone.aligned.symbol) for phone in phones]],
            np.array([phone.shares for phone in phones]) @ sounds.features,
        ]
    ).astype(np.float32)


def attempt_evidence(
    phones: list[PhoneHeard], evidence: np.ndarray, found: WordsFound, heard: Heard, target: Target
) -> np.ndarray:
    """`ATTEMPT_EVIDENCE`, from the `phone_evidence` of the phones that were said."""
    column = dict(zip(PHONE_EVIDENCE, evidence.T, strict=False))
    match = np.array([phone.aligned.match for phone in phones])
    is_said, is_added, is_repeated = np.zeros((3, len(heard.levels)), bool)
    for phone in phones:
        is_said[phone.frames] = True
    for other in found.added:
        (is_repeated if other.repeats else is_added)[heard.frames(other.start, other.end)] = True
    speech, voice = heard.is_speech | is_said, np.percentile(heard.levels[is_said], 85)
    vowels = [
        own for own, phone in zip(match, phones, strict=True) if heard.is_vowel[phone.frames].mean() > 0.5
    ]
    wanted = sum(token.phone_count for token in target.tokens if not token.is_optional)
    values = {
        "match": match.mean(),
        # A drill is there to have one sound quite wrong.
        "match_but_worst": (match.sum() - match.min()) / max(len(match) - 1, 1),
        "right_share": np.mean(column["ratio"] > 0),
        "vowel_match": np.mean(vowels or [match.min()]),
        "goodness": column["goodness"].mean(),
        "sureness": column["sureness"].mean(),
        "phones": np.log(min(len(phones), 30)),
        "said_share": min(len(phones) / wanted, 1),
        "added_share": (is_added & speech).sum() / speech.sum(),
        "unexplained_share": (speech & ~(is_said | is_added | is_repeated)).sum() / speech.sum(),
        "in_silence": 1 - heard.is_speech[is_said].mean(),
        "over_background": min(voice - np.percentile(heard.levels, 10), _QUIET) / 10,
        "under_peak": min(np.percentile(heard.levels, 98) - voice, _QUIET) / 10,
        "tempo": np.log(is_said.sum() * STEP / len(phones)),
    }
    return np.array([values[name] for name in ATTEMPT_EVIDENCE], np.float32)


def _own_evidence(phone: PhoneHeard, heard: Heard, sounds: Sounds) -> list[float]:
    symbol, frames = phone.aligned.symbol, phone.frames
    posteriors = heard.probabilities[frames] @ sounds.grouping
    accepted = np.log(posteriors @ phone.accepted + FLOOR)
    assert heard.estimate.goodness is not None
    goodness = heard.estimate.goodness[frames.start // 2 : (frames.stop + 1) // 2, sounds.in_model(symbol)]
    against_others = (
        phone.against_rival if phone.may_drop else min(phone.against_rival, phone.against_omission)
    )
    values = {
        "ratio": _compressed(against_others),
        "share": np.log(phone.shares @ phone.accepted + FLOOR),
        "goodness": goodness.mean(),
        "match": phone.aligned.match,
        "against_rival": _compressed(phone.against_rival),
        "against_omission": _compressed(phone.against_omission),
        "best_frame": accepted.max(),
        "least_goodness": goodness.min(),
        "sureness": np.log(posteriors.max(axis=1)).mean(),
        "rival_distance": min(sounds.distances(symbol)[phone.rival], 3),
        "length": np.log(phone.length),
        "variants": np.log(phone.accepted.sum()),
        "may_drop": phone.may_drop,
        "is_first": phone.position == 0,
        "is_last": phone.position == len(phone.word.phones) - 1,
        "is_unstressed": phone.aligned.label.endswith("0"),
    }
    return [values[name] for name in PHONE_EVIDENCE]


def _compressed(ratio: float) -> float:
    """Frames are far from independent, so a large ratio says little more than a moderate one."""
    return float(np.arcsinh(ratio / 2))


def _mean_of_the_others(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, the mean of the rest of its group and of two typical rows."""
    totals = np.column_stack([np.bincount(groups, column) for column in values.T])[groups]
    return (totals - values + 2 * _TYPICAL) / (np.bincount(groups)[groups, None] + 1)


def _linear(evidence: np.ndarray, names: tuple[str, ...], weights: dict[str, float]) -> np.ndarray:
    return evidence[:, : len(names)] @ [weights.get(name, 0.0) for name in names] + weights["bias"]


def _logistic(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
