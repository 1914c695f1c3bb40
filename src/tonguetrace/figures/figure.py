"""`figure`: a take as outlines, a plot of its tracks, a film or a mesh."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tonguetrace.corpus.aligned_take import with_labels
from tonguetrace.corpus.sources import open_take
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError
from tonguetrace.figures import film, moments, stills
from tonguetrace.figures.plots import FIGURE_SUFFIXES, caption, plot_tracks, save_figure
from tonguetrace.io.labels import Interval
from tonguetrace.io.paths import PathLike
from tonguetrace.io.readers.raw import Layout
from tonguetrace.io.writing import claim
from tonguetrace.model.file import Model
from tonguetrace.motion.contours import contour_points
from tonguetrace.tracks import Progress, Tracks
from tonguetrace.tract.adapt import can_be_drawn
from tonguetrace.tract.contours import contour_rows, contour_scene
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.scene import scene_of

SUFFIXES = (*FIGURE_SUFFIXES, *film.FORMATS, ".obj")
SLOWEST = 20.0
LONGEST_FILM = 60.0  # minutes, once it is slowed
_ROUNDING = 0.05  # seconds that a stretch may pass the take's ends, as its length is rounded when typed


def figure(
    source: PathLike | Tracks | Take,
    path: PathLike | None = None,
    *,
    time: float | Sequence[float] | None = None,
    labels: str | Sequence[str] | None = None,
    tracks: str | Sequence[str] | None = None,
    tier: str | None = None,
    at: float = 0.5,
    slow: float = 1.0,
    names: bool = False,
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
) -> Path | Figure:
    """Draw a recording, saved tracks, a motion file or ultrasound contours, and return `path`.

    Its extension says what is made. Without a path, the Matplotlib figure is returned.

    - .svg, .pdf, .png: the head at each `time`; or its mean at the fraction `at` of the intervals of
      `labels` on `tier` (by default all, on the phones); or a plot of `tracks` (`[]` for the usual ones).
    - .mp4, .gif: a film, `slow` times slower than the take.
    - .obj: the tongue's surface at one `time`.

    For a film or a plot, `time` is a start and an end in seconds. `names` names the parts of the head.
    The options from `sound` to `mouth_box` are those of `open_take`.

    >>> len(figure(sample_clip(), time=[0.5, 1.2]).axes)
    2
    """
    kind = Path(path).suffix.lower() if path is not None else FIGURE_SUFFIXES[0]
    times = [] if time is None else [float(moment) for moment in np.ravel(time)]
    take = open_take(
        source,
        sound=sound,
        textgrid=textgrid,
        tier=tier,
        palate=palate,
        layout=layout,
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
    output = None if path is None else claim(path, suffixes=SUFFIXES, inputs=take.inputs, force=force)
    _check_choices(kind, times, labels is not None, tracks is not None, at, slow)
    if output is not None and kind in film.FORMATS:
        film.write_film(_film(take, times, tier, slow, names), output, progress)
    elif output is not None and kind == ".obj":
        (frame,) = moments.at_times(take.fitted_tracks, times, take.name).values()
        stills.write_mesh(take.tract, frame, output)
    else:
        if tracks is not None:
            drawn = _plot(take, _listed(tracks), times, tier)
        else:
            drawn = _outlines(take, times, _listed(labels), tier, at, names)
        if output is None:
            return drawn
        save_figure(drawn, output)
    return output.path


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _check_choices(kind: str, times: list[float], labels: bool, tracks: bool, at: float, slow: float) -> None:
    is_film, is_still = kind in film.FORMATS, kind in FIGURE_SUFFIXES
    if not 0 <= at <= 1:
        raise TonguetraceError(f"--at is a fraction of each interval, from 0 to 1, not {at:g}")
    if at != 0.5 and (times or tracks or not is_still):
        raise TonguetraceError("--at is for the means of labels")
    if not 1 <= slow <= SLOWEST:
        raise TonguetraceError(f"--slow is from 1 to {SLOWEST:g} times, not {slow:g}")
    if slow != 1 and not is_film:
        raise TonguetraceError("--slow is for a film, .mp4 or .gif")
    if (labels or tracks) and not is_still:
        raise TonguetraceError(f"--labels and --tracks are for {', '.join(FIGURE_SUFFIXES)}")
    if labels and (times or tracks):
        raise TonguetraceError("give --labels without --time or --tracks")
    _check_times(times, is_stretch=is_film or tracks, is_mesh=kind == ".obj")


def _check_times(times: list[float], *, is_stretch: bool, is_mesh: bool) -> None:
    if not np.isfinite(times).all():
        raise TonguetraceError("--time takes seconds")
    if is_stretch and times and not (len(times) == 2 and times[0] < times[1]):
        raise TonguetraceError("a stretch is two times, its start and then its end")
    if is_mesh and len(times) != 1:
        raise TonguetraceError("a mesh is of one moment, so give one --time")
    if len(times) > moments.MOST_PANELS:
        raise TonguetraceError(f"give at most {moments.MOST_PANELS} times")


def _outlines(
    take: Take, times: list[float], labels: list[str], tier: str | None, at: float, names: bool
) -> Figure:
    take = take if times else with_labels(take)
    if not times and not take.tiers:
        raise TonguetraceError(f"{take.name}: has no labels; give --textgrid, --time or --tracks")
    is_contour = bool(contour_points(take.tracks))
    tracks = take.tracks if is_contour else take.fitted_tracks
    if times:
        groups = moments.at_times(tracks, times, take.name)
    else:
        groups = moments.by_label(tracks, take.labels(tier), labels, at, take.name)
    return (
        stills.contour_plot(groups) if is_contour else stills.contact_sheet(take.tract, groups, names=names)
    )


def _plot(take: Take, channels: list[str], times: list[float], tier: str | None) -> Figure:
    channels = [take.our_name(name) for name in channels]
    tracks = take.fitted_tracks if can_be_drawn(take.tracks) else take.tracks
    if not set(channels) <= set(tracks):
        derived = take.derived_tracks
        tracks = replace(
            tracks, channels=derived.channels | tracks.channels, units=derived.units | tracks.units
        )
    start, end = _stretch(take, times)
    return plot_tracks(tracks, channels, stretch=(start, end), labels=take.labels(tier))


def _film(take: Take, times: list[float], tier: str | None, slow: float, names: bool) -> film.Film:
    if (times[1] - times[0] if times else take.duration()) * slow > 60 * LONGEST_FILM:
        raise TonguetraceError(
            f"{take.name}: a film is at most {LONGEST_FILM:g} minutes; pick a stretch with --time"
        )
    is_contour = bool(contour_points(take.tracks))

    def poses(time: np.ndarray) -> np.ndarray:
        if is_contour:
            return contour_rows(take.tracks.at(time))
        return pose_rows(take.fitted_tracks.at(time), take.tract)

    scene = contour_scene(take.tracks) if is_contour else scene_of(take.tract)
    sound = take.sound() if take.has_sound else None
    start, end = _stretch(take, times)
    return film.Film(
        scene, poses, start, end, slow, caption(take.tracks), _film_tiers(take, tier), sound, names
    )


def _film_tiers(take: Take, tier: str | None) -> list[list[Interval]]:
    """The chosen tier, under the words if the take has those too."""
    chosen = take.labels(tier)
    words = [take.labels(name) for name in take.tiers if "word" in name.lower()][:1]
    return [intervals for intervals in words if intervals != chosen] + ([chosen] if chosen else [])


def _stretch(take: Take, times: list[float]) -> tuple[float, float]:
    first, last = float(take.tracks.time[0]), float(take.tracks.time[-1] + 1 / take.tracks.rate)
    start, end = times or (first, last)
    if start < min(first, 0) - _ROUNDING or end > last + _ROUNDING or start >= last or end <= first:
        raise TonguetraceError(
            f"{take.name}: runs from {first:.2f} to {last:.2f} s, not {start:g} to {end:g}"
        )
    return start, end
