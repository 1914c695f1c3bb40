"""The verdicts on an attempt, laid out along the whole target and put into words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tonguetrace.alignment.result import AlignedWord
from tonguetrace.coaching.advice import Advice, advise
from tonguetrace.coaching.heard import Heard
from tonguetrace.coaching.phones_heard import PhoneHeard
from tonguetrace.coaching.result import Added, Phone, WordVerdict
from tonguetrace.coaching.target import Target, shown
from tonguetrace.coaching.verdicts import Hearing, Judgement, judge_phones
from tonguetrace.model.file import Model
from tonguetrace.phonetics.inventory import SILENCE
from tonguetrace.phonetics.ipa import phone as features
from tonguetrace.phonetics.letters import letters_of_phones
from tonguetrace.phonetics.notations import to_arpabet
from tonguetrace.phonetics.words import Word

# The part of a phone in which it is at its target. A stop's is its closure.
_CLOSURE, _MIDDLE = (0.15, 0.55), (0.3, 0.7)
_UNCLEAR_WORD, _FEWEST_FAULTS = 0.7, 3  # the share and the number of faulty phones in a word that is lost
_LEFT_OUT = Judgement("left out", 0.0)


def posture(heard: Heard, phone: PhoneHeard) -> np.ndarray:
    """The mean of the channels, velum and voicing while a phone is at its target."""
    low, high = _CLOSURE if features(phone.aligned.symbol).manner == "stop" else _MIDDLE
    first, last = (round((phone.frames.start + share * phone.length) / 2) for share in (low, high))
    part = heard.estimate[min(first, len(heard.estimate) - 1) : last + 1]
    return np.hstack([part.mean, part.flags[:, 1:]]).mean(axis=0)


@dataclass(frozen=True)
class _TargetWord:
    token: int
    word: Word
    aligned: AlignedWord | None  # None if it was left out
    time: float  # its start, or else the end of the word before it


class Report:
    def __init__(self, hearing: Hearing, teacher: Hearing | None, model: Model) -> None:
        assert model.coach is not None
        self._hearing, self._target, self._postures = hearing, hearing.target, model.coach.postures
        self._teacher = teacher
        self._teachers_phones = {phone.place: phone for phone in teacher.phones} if teacher else {}
        judged = zip(hearing.phones, judge_phones(hearing, model), strict=True)
        self.phones: list[Phone] = []
        self.words: list[WordVerdict] = []
        for index, word in enumerate(_target_words(hearing)):
            self._add_word(index, word, [next(judged) for _ in (word.aligned.phones if word.aligned else ())])
        self.added = sorted([*self._added_words(), *self._added_sounds()], key=lambda added: added.start)

    def _add_word(self, index: int, word: _TargetWord, judged: list[tuple[PhoneHeard, Judgement]]) -> None:
        verdicts = [judgement.verdict for _, judgement in judged]
        faults = sum(verdict != "right" for verdict in verdicts)
        is_left_out = all(verdict == "left out" for verdict in verdicts)
        is_lost = faults >= max(_FEWEST_FAULTS, _UNCLEAR_WORD * len(verdicts))
        self.words.append(
            WordVerdict(
                word.word.spelling,
                "left out" if is_left_out else "unclear" if is_lost else "said",
                word.time,
                word.aligned.end if word.aligned else word.time,
                self._in_teachers_take(word),
            )
        )
        letters = _letters(word.word, self._target)
        for position in range(len(word.word.phones)):
            heard, judgement = judged[position] if judged else (None, _LEFT_OUT)
            self.phones.append(self._phone(index, word, position, heard, judgement, letters[position]))

    def _in_teachers_take(self, word: _TargetWord) -> tuple[float, float] | None:
        own = [w for w in self._teacher.found.said if w.token == word.token] if self._teacher else []
        return (own[0].start, own[-1].end) if own else None

    def _phone(
        self,
        index: int,
        word: _TargetWord,
        position: int,
        heard: PhoneHeard | None,
        judgement: Judgement,
        letters: tuple[int, int] | None,
    ) -> Phone:
        symbol, (verdict, score, instead) = word.word.phones[position], judgement
        teachers = self._teachers_phones.get((word.token, word.word, position))
        target = posture(self._teacher.heard, teachers) if self._teacher and teachers else self._usual(symbol)
        said, advice = posture(self._hearing.heard, heard) if heard else target, None
        # There is no tongue to correct in a sound that was left out, or in another word altogether.
        if heard and instead and self.words[index].verdict == "said":
            frames = slice(heard.frames.start // 2, (heard.frames.stop + 1) // 2)
            spread = self._hearing.heard.estimate.spread[frames].mean(axis=0)
            advice = advise(symbol, said, spread, target, self._usual(instead))
        start, end = (heard.aligned.start, heard.aligned.end) if heard else (word.time, word.time)
        return Phone(
            phone=self._label(symbol),
            word=word.word.spelling,
            word_index=index,
            start=start,
            end=end,
            score=round(score, 4),
            weak=verdict != "right",
            heard="SIL" if verdict == "left out" else instead and self._label(instead),
            advice=advice.words if advice else None,
            move=advice.move if advice else None,
            verdict=verdict,
            ipa=symbol,
            heard_ipa=instead,
            remark=self._remark(symbol, _where(word.word.spelling, start), judgement, advice),
            letters=letters,
            said=said,
            target=target,
        )

    def _usual(self, symbol: str) -> np.ndarray:
        return self._postures[self._hearing.sounds.in_model(symbol)]

    def _shown(self, symbol: str) -> str:
        return shown(symbol, self._target.language)

    def _label(self, symbol: str) -> str:
        is_english = self._target.is_english and symbol != SILENCE
        return to_arpabet(symbol) if is_english else symbol

    def _remark(self, symbol: str, where: str, judgement: Judgement, advice: Advice | None) -> str:
        what = {
            "right": "was right.",
            "replaced": f"sounded like /{self._shown(judgement.instead or '')}/.",
            "left out": "was left out, or too short to hear.",
            "unclear": "was unclear.",
        }[judgement.verdict]
        return f"/{self._shown(symbol)}/ {where} {what}" + (f" {advice.words}" if advice else "")

    def _added_words(self) -> Iterator[Added]:
        for start, end, repeats in self._hearing.found.added:
            index = self._word_before(start)
            before = self.words[index].text if index >= 0 else ""
            where = (
                "before the first word"
                if index < 0
                else f"after “{before}”"
                if before
                else f"at {start:.1f} s"
            )
            text = " ".join(repeats)
            remark = f"“{text}” was said again." if text.strip() else f"Words were added {where}."
            yield Added("words", round(start, 3), round(end, 3), index, text.strip(), remark)

    def _added_sounds(self) -> Iterator[Added]:
        for start, end, symbol, word in self._hearing.added_sounds:
            index = self._word_before(word.start)
            if self.words[index].verdict == "said":
                remark = f"/{self._shown(symbol)}/ was added {_where(word.word.spelling, start)}."
                yield Added("sound", start, end, index, symbol, remark)

    def _word_before(self, time: float) -> int:
        """The last word that was said and had begun by then."""
        return max(
            (n for n, word in enumerate(self.words) if word.start <= time and word.end > word.start),
            default=-1,
        )


def _target_words(hearing: Hearing) -> Iterator[_TargetWord]:
    said: dict[int, list[AlignedWord]] = {}
    for word in hearing.found.said:
        said.setdefault(word.token, []).append(word)
    time = hearing.found.said[0].start
    for number, token in enumerate(hearing.target.tokens):
        for word in said.get(number, ()):
            yield _TargetWord(number, word.word, word, word.start)
            time = word.end
        if number not in said and not token.is_optional:
            yield from (_TargetWord(number, word, None, time) for word in token.readings[0])


def _letters(word: Word, target: Target) -> list[tuple[int, int] | None]:
    """Each phone's letters. Outside English, they are known only where each letter is one sound."""
    is_spelled = word.spelling.replace("'", "").isalpha() and word.spelling != "".join(word.labels)
    if is_spelled and target.is_english:
        return list(letters_of_phones(word.spelling, [to_arpabet(symbol) for symbol in word.phones]))
    if is_spelled and len(word.spelling) == len(word.phones):
        return [(place, place + 1) for place in range(len(word.phones))]
    return [None] * len(word.phones)


def _where(word: str, time: float) -> str:
    return f"in “{word}”" if word else f"at {time:.1f} s"
