"""The coach on speakers and noises that it did not learn from. TONGUETRACE_MODEL names another model."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from scipy import stats

from benchmarks.common import DATA, held_out_speech, run_parts, samples_of
from benchmarks.tables import record
from tonguetrace import TonguetraceError, assess, load_model
from tonguetrace.coaching.drills import AMERICAN, LANGUAGES, drills
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.result import Assessment, Phone
from tonguetrace.coaching.target import read_target
from tonguetrace.coaching.verdicts import hear_target
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.phonetics.words import Word
from tonguetrace.tracks import CHANNELS
from training import attempts
from training.attempts import CutWord
from training.augment import babble, stretch_of
from training.speech import SpeechTake, common_voice, grid, speechocean

MODEL = load_model(os.environ.get("TONGUETRACE_MODEL"))
PERCENT = dict.fromkeys(("Caught", "Right ones flagged", "Share", "With advice", "Advice right"), ".0%")
# Hillenbrand's code for each vowel, its word, and the neighbour that it is scored as.
_VOWELS = {
    "iy": ("heed", "hid"),
    "ih": ("hid", "heed"),
    "eh": ("head", "had"),
    "ae": ("had", "head"),
    "uh": ("hud", "hod"),
    "ah": ("hod", "hud"),
    "uw": ("who'd", "hood"),
    "oo": ("hood", "who'd"),
}
# For a target, and the phone that was really said: the moves that a phonetics textbook would allow.
_RIGHT_WAY = {
    ("l", "ɹ"): {"tip_front+", "tip_height+", "body_height-", "back_height-", "rounding-"},
    ("ɹ", "l"): {"tip_front-", "body_height+", "rounding+", "body_front-"},
    ("ʃ", "s"): {"tip_front-", "tip_height+", "body_height+", "rounding+"},
    ("s", "ʃ"): {"tip_front+", "body_height-", "back_height-", "rounding-"},
    ("θ", "s"): {"tip_front+", "tip_height-", "body_height-", "opening+"},
    ("s", "θ"): {"tip_front-", "tip_height+"},
    ("i", "ɪ"): {"body_height+", "back_height+", "body_front+"},
    ("ɪ", "i"): {"body_height-", "back_height-", "body_front-"},
    ("k", "t"): {"back_height+", "tip_height-"},
    ("t", "k"): {"tip_height+", "tip_front+", "back_height-"},
    ("w", "v"): {"rounding+", "back_height+", "body_front-"},
    ("v", "w"): {"rounding-", "opening-", "body_front+"},
}
_SENTENCES, _WORDS_A_DIRECTION, _TRIALS = 90, 30, 100
_FEWEST_WORDS = 5


def scored(samples: np.ndarray, **target: str) -> Assessment | None:
    try:
        return assess(samples, sample_rate=SAMPLE_RATE, model=MODEL, **target)
    except TonguetraceError:
        return None


def as_phones(words: Sequence[Word]) -> str:
    return " | ".join(" ".join(word.phones) for word in words)


def mean(values: Sequence) -> float | None:
    return float(np.mean(values)) if len(values) else None


@cache
def native_sentences() -> list[tuple[np.ndarray, list, list[CutWord]]]:
    """Each sentence's samples, its aligned words, and those of them that can be cut out."""
    takes, found = held_out_speech(), []
    for take in takes[:: max(len(takes) // _SENTENCES, 1)]:
        samples = samples_of(take.path)
        if hearing := hear_target(Heard.of(samples, MODEL), read_target(take.words)):
            found.append((samples, hearing.found.said, attempts.cut_words(samples, hearing)))
    return found


def cut_words() -> list[CutWord]:
    return [word for _, _, words in native_sentences() for word in words]


def learners() -> list[SpeechTake]:
    return [take for take in speechocean(DATA) if take.scored]


def experts() -> None:
    rows, refused, takes = [], 0, learners()
    for take in takes:
        if (result := scored(samples_of(take.path), phones=" | ".join(map(" ".join, take.phones)))) is None:
            refused += 1
            continue
        for phone, score in zip(result.phones, take.expert_scores, strict=True):
            apart = np.linalg.norm((phone.said - phone.target)[: len(CHANNELS)])
            rows.append((phone.score, phone.weak, score, apart if phone.end > phone.start else np.nan))
    ours, flagged, theirs, apart = np.array(rows).T
    poor, good = (apart[chosen & np.isfinite(apart)] for chosen in (theirs < 1, theirs == 2))
    # Where the flag is put elsewhere, for comparison with other systems.
    at_65 = ours <= np.percentile(ours[theirs < 1], 65)
    figures = {
        "Pearson r with the experts": np.corrcoef(ours, theirs)[0, 1],
        "Distance from the usual posture, scored under 1 against 2: AUC": (
            stats.mannwhitneyu(poor, good).statistic / len(poor) / len(good)
        ),
        "Phones scored under 1 that are flagged": flagged[theirs < 1].mean(),
        "Flags that fall on phones scored 2": (theirs[flagged > 0] == 2).mean(),
        "The same, at the score that flags 65% of those under 1": (theirs[at_65] == 2).mean(),
        "Sentences refused": refused / len(takes),
    }
    formats = dict.fromkeys(list(figures)[2:], ".1%")
    record("coach-experts", [{"Learners": name, "Value": value} for name, value in figures.items()], formats)


def vowels() -> None:
    rows = []
    for code, (word, neighbour) in _VOWELS.items():
        takes = [samples_of(path) for path in sorted((DATA / "hillenbrand").glob(f"*{code}.flac"))]
        wrong, right = ([scored(take, text=text) for take in takes] for text in (neighbour, word))
        rows.append(
            {
                "Said": word,
                "Scored as": neighbour,
                "Caught": mean([not result or result.phones[1].weak for result in wrong]),
                "Right ones flagged": mean([not result or result.phones[1].weak for result in right]),
            }
        )
    means = {name: mean([row[name] for row in rows]) for name in ("Caught", "Right ones flagged")}
    record("coach-vowels", [*rows, {"Said": "All"} | means], PERCENT)


def _places(words: Sequence[CutWord], symbol: str) -> list[tuple[CutWord, int]]:
    return [(c, n) for c in words for n in attempts.clear_positions(c.word) if c.word.phones[n] == symbol]


def _drilled(
    places: list[tuple[CutWord, int]], meant: str, rng: np.random.Generator, **language: str
) -> tuple[dict, list[Phone]]:
    """A real word is said twice, for it and its minimal pair. Also gives the phones that were caught."""
    right, wrong = [], []
    for index in rng.permutation(len(places))[:_WORDS_A_DIRECTION]:
        cut, position = places[index]
        pair = [cut.word, attempts.swapped(cut.word, position, meant)]
        result = scored(attempts.spoken([cut, cut], rng), phones=as_phones(pair), **language)
        right.append(not result or result.words[0][position].weak)
        wrong.append(result and result.words[1][position])
    figures = {
        "Words": len(wrong),
        "Caught": mean([not phone or phone.weak for phone in wrong]),
        "Right ones flagged": mean(right),
    }
    return figures, [phone for phone in wrong if phone and phone.weak]


def drill_contrasts() -> None:
    rng, rows = np.random.default_rng(0), []
    for (meant, said), moves in _RIGHT_WAY.items():
        # As in the drills, the sound starts the word or is its vowel; or it is at least at an edge.
        places = [
            (c, n)
            for c, n in _places(cut_words(), said)
            if said in "iɪ" or n == 0 or (n == len(c.word.phones) - 1 and said in "sʃθk")
        ]
        figures, flagged = _drilled(places, meant, rng)
        advice = {
            "With advice": mean([phone.move is not None for phone in flagged]),
            "Advice right": mean([phone.move in moves for phone in flagged if phone.move]),
        }
        rows.append({"Said": said, "Scored as": meant} | figures | advice)
    record("coach-drills", rows, PERCENT)


def other_drills() -> None:
    """British English on GRID, and the others on Common Voice, whose sentences are read by eSpeak NG."""
    takes = [t for t in grid(DATA) + common_voice(DATA) if t.scored and t.language != AMERICAN]
    rng, rows = np.random.default_rng(0), []
    for language in (language for language in LANGUAGES if language != AMERICAN):
        own = [t for t in takes if language in (t.language, t.language.partition("-")[0])]
        words = [word for take in own for word in _words_of(take)]
        for texts in drills(language).values():
            pair = list(read_target(texts[0], language=language).contrasts.values())
            for meant, said in (pair, pair[::-1]):
                places = _places(words, said)
                enough = len(places) >= _FEWEST_WORDS
                figures = _drilled(places, meant, rng, language=language)[0] if enough else {}
                rows.append(
                    {"Language": language, "Said": said, "Scored as": meant, "Words": len(places)} | figures
                )
    record("coach-other-drills", rows, PERCENT)


def _words_of(take: SpeechTake) -> list[CutWord]:
    samples, target = samples_of(take.path), attempts.target_of(take)
    hearing = target and hear_target(Heard.of(samples, MODEL), target)
    return attempts.cut_words(samples, hearing) if hearing else []


def refusals() -> None:
    rng, texts, words = np.random.default_rng(0), list(chain(*drills().values())), cut_words()
    cafe, city = (samples_of(DATA / f"noise/{name}.opus") for name in ("coffee-shop", "city"))
    voices = [samples for samples, _, _ in native_sentences()]
    foreign = [take for take in common_voice(DATA) if take.scored and not take.language.startswith("en")]
    outcomes = defaultdict(list)
    for trial in range(_TRIALS):
        text, length = texts[trial % len(texts)], round(rng.uniform(1.5, 5) * SAMPLE_RATE)
        drilled = [token.readings[0][0] for token in read_target(text).tokens]
        others = [
            words[i] for i in rng.permutation(len(words))[:30] if attempts.is_unlike(words[i].word, drilled)
        ]
        for name, samples in {
            "Café or street noise": stretch_of((cafe, city)[trial % 2], length, rng),
            "A crowd of 3 to 8": 0.02 * babble(voices, length, rng, rng.integers(3, 9)),
            "Another language": samples_of(foreign[trial * len(foreign) // _TRIALS].path),
            "Two other words": attempts.spoken(others[:2], rng),
        }.items():
            result = scored(samples, text=text)
            outcomes[f"{name}, scored over 0.5 as a drill"].append(bool(result) and result.score > 0.5)
        for pair in rng.integers(len(words), size=(2, 2)):
            said = [words[index] for index in pair]
            quiet, phones = attempts.spoken(said, rng), as_phones([cut.word for cut in said])
            noisy = attempts.under(quiet, stretch_of(cafe, len(quiet), rng), 15)
            outcomes["Two right words refused, in quiet"].append(not scored(quiet, phones=phones))
            outcomes["The same with the café 15 dB under them"].append(not scored(noisy, phones=phones))
    for take in learners()[::5]:
        samples, phones = samples_of(take.path), " | ".join(map(" ".join, take.phones))
        noisy = attempts.under(samples, stretch_of(cafe, len(samples), rng), 15)
        outcomes["Learners' sentences refused, with the café"].append(not scored(noisy, phones=phones))
    rows = [{"Input": name, "Trials": len(own), "Share": mean(own)} for name, own in outcomes.items()]
    record("coach-refusals", rows, {"Share": ".1%"})


def words() -> None:
    """The first ten words of native sentences, against a text with one word or sound more or less."""
    rng, outcomes, seconds = np.random.default_rng(0), defaultdict(list), []
    for samples, said, _ in native_sentences():
        if len(said := said[:10]) < 5:
            continue
        samples, text = samples[: round((said[-1].end + 0.02) * SAMPLE_RATE)], [w.word.spelling for w in said]
        began = time.process_time()
        result = scored(samples, text=" ".join(text))
        seconds.append(time.process_time() - began)
        outcomes["Right text: phones flagged"] += [phone.weak for phone in result.phones] if result else []
        is_clean = result and not result.added and all(w.verdict == "said" for w in result.word_verdicts)
        outcomes["Right text: sentences with a false word or added sound"].append(not is_clean)

        place, extra = (
            int(rng.integers(len(text) + 1)),
            str(rng.choice([cut.word.spelling for cut in cut_words()])),
        )
        result = scored(samples, text=" ".join([*text[:place], extra, *text[place:]]))
        unsaid = result and [word.text for word in result.word_verdicts if word.verdict == "left out"]
        outcomes["A word left out is named"].append(unsaid == [extra])

        place = int(rng.integers(len(text)))
        result = scored(samples, text=" ".join(text[:place] + text[place + 1 :]))
        word, added = said[place], [own for own in result.added if own.kind == "words"] if result else []
        kind = "three phones or more" if len(word.phones) > 2 else "one or two phones"
        outcomes[f"An added word of {kind} is found"].append(
            any(a.start < word.end and word.start < a.end for a in added)
        )
    rows = [{"Case": name, "Trials": len(own), "Share": mean(own)} for name, own in sorted(outcomes.items())]
    record("coach-words", rows, {"Share": ".1%"})
    print(f"assess, ten words: {1000 * np.median(seconds):.0f} ms of CPU")


def languages() -> None:
    """Native readers, so any flag is false. Needs eSpeak NG."""
    takes, rows = [take for take in common_voice(DATA) if take.scored], []
    for language in ("de", "es", "fr", "it"):
        own = [take for take in takes if take.language.partition("-")[0] == language]
        results = [scored(samples_of(take.path), text=take.words, language=take.language) for take in own]
        flags = [phone.weak for result in results if result for phone in result.phones]
        rows.append(
            {
                "Language": language,
                "Clips": len(own),
                "Refused": results.count(None),
                "Right ones flagged": mean(flags),
            }
        )
    record("coach-languages", rows, PERCENT)


if __name__ == "__main__":
    run_parts([experts, vowels, drill_contrasts, other_drills, refusals, words, languages])
