"""The coach against experts' scores, native speech, and swapped text, on held-out speakers."""

import itertools

import numpy as np

from benchmarks.common import DATA, held_out_speech, run_parts, samples_of, show
from tonguetrace import TonguetraceError, assess
from training.speech import speechocean

# For a target, and the phone that was really said: the moves that a phonetics textbook would allow.
RIGHT_WAY = {
    ("L", "R"): {"tip_front+", "tip_height+", "body_height-", "rounding-"},
    ("R", "L"): {"tip_front-", "body_height+", "rounding+", "body_front-"},
    ("SH", "S"): {"tip_front-", "tip_height+", "body_height+", "rounding+"},
    ("S", "SH"): {"tip_front+", "body_height-", "back_height-", "rounding-"},
    ("TH", "S"): {"tip_front+", "tip_height-", "body_height-", "opening+"},
    ("S", "TH"): {"tip_front-", "tip_height+"},
    ("IY", "IH"): {"body_height+", "back_height+", "body_front+"},
    ("IH", "IY"): {"body_height-", "back_height-", "body_front-"},
    ("K", "T"): {"back_height+", "tip_height-"},
    ("T", "K"): {"tip_height+", "tip_front+", "back_height-"},
    ("W", "V"): {"rounding+", "back_height+", "body_front-"},
    ("V", "W"): {"rounding-", "opening-", "body_front+"},
}


def _learners() -> list[tuple]:
    """For each phone of the held-out learners: ours, the experts' score, the age and the text."""
    ages = dict(line.split() for line in (DATA / "speechocean762/spk2age").read_text().splitlines())
    utterances, rows, refused = [u for u in speechocean(DATA) if u.scored], [], 0
    for utterance in utterances:
        try:
            phones = assess(utterance.path, phones="|".join(utterance.pronunciations)).phones
        except TonguetraceError:
            refused += 1
            continue
        rows += [
            (p, score, int(ages[utterance.speaker]), utterance.words)
            for p, score in zip(phones, utterance.expert_scores, strict=True)
        ]
    show("Learners' sentences refused as not the text", f"{refused} of {len(utterances)}")
    return rows


def experts() -> None:
    rows = _learners()
    ours, theirs, ages = np.array([(phone.score, score, age) for phone, score, age, _ in rows]).T
    groups = {"all": ages > 0, "children": ages < 18, "adults": ages >= 18}
    show(
        "Pearson r with the experts",
        {name: np.corrcoef(ours[own], theirs[own])[0, 1] for name, own in groups.items()},
    )
    show(
        "Flagged",
        {
            name: np.mean([p.weak for p, score, *_ in rows if wanted(score)])
            for name, wanted in (("scored under 1", lambda s: s < 1), ("scored 2", lambda s: s == 2))
        },
    )
    poor = [(phone, words) for phone, score, _, words in rows if score < 1 and phone.weak]
    for phone, words in poor[:: len(poor) // 30][:30]:
        print(" ", phone.remark.replace(phone.word, words[min(phone.word_index, len(words) - 1)]))


def natives() -> None:
    rng, flags, swaps, wrong_text = np.random.default_rng(0), [], {pair: [] for pair in RIGHT_WAY}, []
    utterances = held_out_speech()
    for utterance, other in itertools.pairwise(utterances):
        samples = samples_of(utterance.path)
        try:
            phones = assess(samples, sample_rate=16000, text=" ".join(utterance.words)).phones
        except TonguetraceError as error:
            assert "dictionary" in str(error), error
            continue
        flags += [phone.weak for phone in phones]
        try:
            wrong_text.append(assess(samples, sample_rate=16000, text=" ".join(other.words)) is None)
        except TonguetraceError as error:
            wrong_text += [True] * ("dictionary" not in str(error))
        present = [pair for pair in RIGHT_WAY if any(phone.phone == pair[1] for phone in phones)]
        for target, said in sorted(present, key=lambda pair: len(swaps[pair]))[:3]:
            index = rng.choice([i for i, phone in enumerate(phones) if phone.phone == said])
            text = [
                ("| " if i and p.word_index != phones[i - 1].word_index else "")
                + (target if i == index else p.phone)
                for i, p in enumerate(phones)
            ]
            swaps[target, said].append(
                assess(samples, sample_rate=16000, phones=" ".join(text)).phones[index]
            )
    show(
        "Native speech",
        {"phones flagged": np.mean(flags), "refused with another sentence's text": np.mean(wrong_text)},
    )

    def figures(pairs: list[tuple[str, str]]) -> dict[str, object]:
        flagged = [(phone.move, pair) for pair in pairs for phone in swaps[pair] if phone.weak]
        right = [move in RIGHT_WAY[pair] for move, pair in flagged if move]
        count = sum(len(swaps[pair]) for pair in pairs)
        return {
            "swaps": count,
            "flagged": len(flagged) / count,
            "of those, advised": len(right) / len(flagged),
            "of advice, right": np.mean(right or [np.nan]),
        }

    for pair in RIGHT_WAY:
        show(f"  {pair[0]} for a spoken {pair[1]}", figures([pair]))
    show("All swaps", figures(list(RIGHT_WAY)))


if __name__ == "__main__":
    run_parts([experts, natives])
