"""The viewer: one self-contained page for a take, or for two."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tonguetrace.corpus.sources import open_take
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.io.writing import claim
from tonguetrace.model.file import Model
from tonguetrace.motion.contours import contour_points
from tonguetrace.pages import html
from tonguetrace.pages.comparison import compare, distinct_names
from tonguetrace.pages.drawing import Drawing, drawing_of
from tonguetrace.pages.landmarks import landmark_data
from tonguetrace.pages.shown_take import ShownTake
from tonguetrace.tracks import BAND, Progress, Tracks

MAX_MINUTES = 30


def view(
    source: PathLike | Tracks | Take,
    path: PathLike,
    *,
    overlay: PathLike | Tracks | Take | None = None,
    estimate: bool = False,
    text: str | None = None,
    language: str | None = None,
    landmarks: bool = False,
    of: str | Sequence[str] = (),
    corrections: PathLike | Sequence[PathLike] = (),
    sound: PathLike | None = None,
    textgrid: PathLike | None = None,
    palate: PathLike | None = None,
    layout: Layout | None = None,
    channel: int | None = None,
    model: PathLike | Model | None = None,
    speaker: str | None = None,
    use: str = "both",
    face: Tracks | PathLike | None = None,
    video: PathLike | None = None,
    tracker: str | None = None,
    mouth_box: tuple[int, int, int, int] | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Write a page that shows a recording, saved tracks, a motion file or `Tracks`, of up to 30 minutes.

    `overlay` is a second take to compare, lined up by its sound or its labels. `estimate` lays the
    estimate from a measured take's own sound over it. `text`, in `language`, is aligned with each
    take and shown beside its own labels.

    `landmarks` opens the page with the gestures' landmarks, to correct. `of` and `corrections` are
    `find_gestures`', and imply it. The options from `sound` to `mouth_box` are `open_take`'s.

    >>> view(sample_clip(), "sample.html", text="She sells a cool pot of tea to three red cats").name
    'sample.html'
    """
    take = open_take(
        source,
        sound=sound,
        textgrid=textgrid,
        palate=palate,
        layout=layout,
        language=language,
        channel=channel,
        model=model,
        speaker=speaker,
        use=use,
        face=face,
        video=video,
        tracker=tracker,
        mouth_box=mouth_box,
        progress=progress,
    )
    second = None
    if overlay is not None:
        second = open_take(overlay, layout=layout, language=language, model=model, speaker=speaker)
    if estimate:
        second = _own_estimate(take, second)
    of = [of] if isinstance(of, str) else of
    corrections = [corrections] if isinstance(corrections, str | os.PathLike) else corrections
    inputs = [*take.inputs, *(second.inputs if second else ()), *corrections]
    output = claim(path, suffixes=(".html", ".htm"), inputs=inputs, force=force)
    _require_short(take, second)
    gestures = landmark_data(take, of, corrections) if landmarks or of or corrections else None
    html.write_page(output, viewer_html(take, second, text=text, landmarks=gestures))
    return output.path


def viewer_html(
    take: Take,
    second: Take | None = None,
    *,
    text: str | None = None,
    landmarks: dict[str, Any] | None = None,
) -> str:
    """The page. Given `landmarks` from `landmark_data`, it opens with them in view."""
    _require_short(take, second)
    drawing = drawing_of(take)
    shown = [_shown(take, drawing.tracks, text)]
    warps = {}
    if second:
        comparison = compare(shown[0], _laid_over(second, drawing, text))
        names, warps = distinct_names(take, second), comparison.warps
        shown = [replace(shown[0], name=names[0]), replace(comparison.second, name=names[1])]
    with ThreadPoolExecutor(2) as pool:
        takes = [own.to_json(drawing, pool) for own in shown]
    data = {
        "title": take.name,
        "stem": Path(take.name).stem,
        "band": BAND,
        "sampleRate": SAMPLE_RATE,
        "scene": drawing.scene().to_json(),
        "takes": takes,
        "shown": drawing.first_shown(),
        "warps": {
            name: {"first": warp.first.round(6).tolist(), "second": warp.second.round(6).tolist()}
            for name, warp in warps.items()
        },
        "landmarks": landmarks or _usual_landmarks(take),
        "opensWithLandmarks": landmarks is not None,
    }
    return html.page(
        f"{take.name} · tonguetrace",
        html.web_file("viewer/viewer.html"),
        script="viewer/main.js",
        styles=["viewer/viewer.css"],
        data=data,
    )


def _own_estimate(take: Take, overlay: Take | None) -> Take:
    if overlay is not None:
        raise TonguetraceError("a page compares two takes: give --overlay or --estimate, not both")
    if not take.has_motion:
        raise TonguetraceError(f"{take.name}: has no measured motion for --estimate to lie over")
    return take.without_motion()


def _require_short(*takes: Take | None) -> None:
    for take in filter(None, takes):
        if take.duration() > MAX_MINUTES * 60:
            raise TonguetraceError(f"{take.name}: is longer than a page's limit of {MAX_MINUTES} minutes")


def _shown(take: Take, tracks: Tracks, text: str | None) -> ShownTake:
    shown = ShownTake.of(take, tracks)
    if not text:
        return shown
    from tonguetrace.alignment.aligning import align

    if not take.has_sound:
        raise TonguetraceError(f"{take.name}: has no sound to align the text with; give --sound")
    aligned = align(take.sound(), text=text, language=take.language, model=take.inversion.model)
    beside_own = {f"aligned {name}" if name in take.tiers else name: tier for name, tier in aligned.items()}
    return replace(shown, tiers=take.tiers | beside_own)


def _laid_over(second: Take, drawing: Drawing, text: str | None) -> ShownTake:
    tracks, remark = drawing.carry_in(second)
    shown = _shown(second, tracks, text if second.has_sound else None)
    return replace(shown, remarks=(remark,))


def _usual_landmarks(take: Take) -> dict[str, Any] | None:
    """A take with sensors has them at hand. That it has none is no reason to refuse its page."""
    with suppress(TonguetraceError):
        return None if take.is_estimate or contour_points(take.tracks) else landmark_data(take)
    return None
