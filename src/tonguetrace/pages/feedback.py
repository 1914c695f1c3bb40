"""An assessment for people: as markup that needs no script, as a page of its own, and as files."""

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.coaching.examples import example_of
from tonguetrace.coaching.result import CAUTION, Assessment, Phone, Playback, Tip, tracks_of_postures
from tonguetrace.coaching.target import shown
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import Sound
from tonguetrace.io.table import write_json, write_rows
from tonguetrace.io.writing import claim
from tonguetrace.pages import html
from tonguetrace.pages.media import encoded_sound
from tonguetrace.pages.packing import base64_text, packed
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.scene import scene_of
from tonguetrace.tract.tongue import Tract

FEEDBACK_SUFFIXES = (".html", ".TextGrid", ".csv", ".json")
_POSE_STEPS = 100  # to a mm
_KEY = (
    "Each number is the score that expert teachers would likely give that sound: 100 is right, 50 is a "
    "strong accent, and 0 is wrong or missing. The whole score is their mean."
)

Span = tuple[float, float]


def save_feedback(assessment: Assessment, path: PathLike, *, force: bool = False) -> Path:
    """Write a page that holds the sound (.html), the alignment (.TextGrid) or the scores (.csv, .json).

    >>> save_feedback(assess(sample_clip(), text="She sells a cool pot of tea"), "feedback.html").name
    'feedback.html'
    """
    takes = filter(None, (assessment.attempt, assessment.teacher))
    sources = [take.tracks.origin.source for take in takes]
    output = claim(path, suffixes=FEEDBACK_SUFFIXES, inputs=sources, force=force)
    match output.path.suffix.lower():
        case ".html":
            html.write_page(output, feedback_html(assessment, Path(sources[0] or "Your attempt").name))
        case ".textgrid":
            assessment.save_textgrid(output)
        case ".csv":
            write_rows(output, [phone.to_dict() for phone in assessment.phones])
        case _:
            write_json(output, assessment.to_dict())
    return output.path


def feedback_html(assessment: Assessment, name: str) -> str:
    return html.page(
        f"{name} · tonguetrace",
        f'<h1>{escape(name)}</h1><div id="feedback">{feedback_markup(assessment)}</div>',
        script="feedback/main.js",
        styles=["feedback/feedback.css"],
        data={"scene": feedback_scene(), "feedback": feedback_data(assessment)},
    )


def feedback_scene() -> dict[str, Any]:
    """The reference head, in which a general model's postures lie."""
    return replace(scene_of(Tract()), solids=()).to_json()


def feedback_data(assessment: Assessment) -> dict[str, Any]:
    """What `feedback/feedback.js` needs to bring the markup to life."""
    takes = {"attempt": assessment.attempt, "teacher": assessment.teacher}

    def poses(tip: Tip) -> dict[str, list[float]] | None:
        if not (tip.phone and _has_picture(tip)):
            return None
        rows = pose_rows(tracks_of_postures([tip.phone.said, tip.phone.target], assessment.model), Tract())
        return dict(zip(("said", "target"), rows.astype(float).round(2).tolist(), strict=True))

    return {
        "score": assessment.score,
        "language": assessment.language,
        "frameRate": assessment.attempt.tracks.rate,
        "poses": {
            n: packed(pose_rows(take.tracks, Tract()), _POSE_STEPS) for n, take in takes.items() if take
        },
        "movements": [poses(tip) for tip in assessment.tips],
        "sounds": [
            {
                "ipa": shown(p.ipa, assessment.language),
                "word": p.word,
                "wordIndex": p.word_index,
                "isRight": not p.weak,
            }
            for p in assessment.phones
            if assessment.word_verdicts[p.word_index].verdict != "left out"
        ],
    }


def feedback_markup(assessment: Assessment) -> str:
    count = len(assessment.tips)
    heading = {0: "Nothing to work on", 1: "One thing to work on"}.get(count, f"{count} things to work on")
    cards = "".join(_card(tip, assessment) for tip in assessment.tips)
    players = _player("attempt", "Your attempt", assessment.attempt)
    players += _player("teacher", "The teacher", assessment.teacher) if assessment.teacher else ""
    return (
        f'<h2>{heading} <span class="score">Score {100 * assessment.score:.0f} of 100</span></h2>'
        f'<ol class="cards">{cards}</ol>'
        f'<div class="listening"><div><p class="sentence">{_sentence(assessment)}</p>'
        '<p class="quiet">Letters are marked where a sound was not right.'
        f'<span class="scripted"> Press a word to hear it.</span></p>{players}</div>'
        '<canvas class="playback scripted" role="img" aria-label="The tongue as it plays"></canvas></div>'
        f"<details><summary>Every sound</summary>{_every_sound(assessment)}"
        f'<p class="quiet">{_KEY}</p></details><p class="quiet">{CAUTION}</p>'
    )


def sound_address(sound: Sound) -> str:
    """The sound itself, as the `src` of an audio element."""
    encoded = encoded_sound(sound)
    return f"data:audio/{'flac' if encoded.startswith(b'fLaC') else 'mpeg'};base64,{base64_text(encoded)}"


def _has_picture(tip: Tip) -> bool:
    return bool(tip.phone and tip.phone.verdict == "replaced")


def _card(tip: Tip, assessment: Assessment) -> str:
    word = None if tip.word_index is None else assessment.word_verdicts[tip.word_index]
    parts = []
    if word and word.text and word.verdict != "left out":
        parts.append(f"<h3>{_marked(word.text, [tip.phone] if tip.phone else [])}</h3>")
    parts.append(f"<p>{escape(tip.text)}</p>")
    if phone := tip.phone:
        pairs = (("Aim for", phone.ipa), ("Heard", phone.heard_ipa))
        examples = [f"{lead} {_as_in(symbol, assessment)}." for lead, symbol in pairs if symbol]
        parts.append(f'<p class="examples">{" ".join(examples)}</p>')
    span = (word.start, word.end) if word and word.end > word.start else tip.span
    buttons = [_play_button("attempt", span, "Hear yours")] if span else []
    if word and word.in_teachers_take:
        buttons.append(_play_button("teacher", word.in_teachers_take, "Hear the teacher"))
    if _has_picture(tip):
        buttons.append('<button class="move">Show the movement</button>')
        parts.append(
            '<canvas class="scripted" role="img" aria-label="From your tongue to the target"></canvas>'
            '<p class="quiet scripted"><span class="first">■</span> the target '
            '<span class="second">━</span> where your tongue and lips were</p>'
        )
    return f'<li class="card">{"".join(parts)}<p class="bar scripted">{"".join(buttons)}</p></li>'


def _as_in(symbol: str, assessment: Assessment) -> str:
    written = f"/{escape(shown(symbol, assessment.language))}/"
    if example := example_of(symbol):
        before, letters, after = example
        return f"{written} as in {before}<b>{letters}</b>{after}"
    return written


def _marked(text: str, phones: list[Phone]) -> str:
    """A phone whose letters are not known marks the whole word."""
    is_marked = np.zeros(len(text), bool)
    for phone in phones:
        is_marked[slice(*phone.letters or (0, len(text)))] = True
    letters = (
        f"<mark>{escape(c)}</mark>" if marked else escape(c)
        for c, marked in zip(text, is_marked, strict=True)
    )
    return "".join(letters).replace("</mark><mark>", "")


def _sentence(assessment: Assessment) -> str:
    def added_after(index: int) -> list[str]:
        others = [own for own in assessment.added if own.kind == "words" and own.word_index == index]
        return [_play_button("attempt", (own.start, own.end), "(added)", "added") for own in others]

    parts = added_after(-1)
    for index, (word, phones) in enumerate(zip(assessment.word_verdicts, assessment.words, strict=True)):
        text = word.text or f"part {index + 1}"
        if word.verdict == "left out":
            parts.append(f'<del title="left out">{escape(text)}</del>')
        else:
            letters = _marked(text, [phone for phone in phones if phone.weak])
            sounds = (own.text for own in assessment.added if own.kind == "sound" and own.word_index == index)
            letters += "".join(f"<mark>+/{escape(shown(s, assessment.language))}/</mark>" for s in sounds)
            parts.append(_play_button("attempt", (word.start, word.end), letters, "word"))
        parts += added_after(index)
    return " ".join(parts)


def _every_sound(assessment: Assessment) -> str:
    def cell(phone: Phone) -> str:
        example = "".join(example_of(phone.ipa) or ())
        return (
            f'<span class="phone{" weak" * phone.weak}" title="{escape(phone.remark)}">'
            f"{escape(shown(phone.ipa, assessment.language))}<small>{100 * phone.score:.0f}</small>"
            f"<small>{example}</small></span>"
        )

    return "".join(
        f'<div class="sounds"><div>{escape(phones[0].word)}</div>{"".join(map(cell, phones))}</div>'
        for phones in assessment.words
    )


def _play_button(take: str, span: Span, markup: str, kind: str = "") -> str:
    start, end = span
    stretch = f'data-take="{take}" data-start="{start:.3f}" data-end="{end:.3f}"'
    return f'<button class="{kind}" {stretch}>{markup}</button>'


def _player(take: str, label: str, playback: Playback) -> str:
    return (
        f'<p class="player"><span>{label}</span><audio controls data-take="{take}" aria-label="{label}" '
        f'src="{sound_address(playback.sound)}"></audio></p>'
    )
