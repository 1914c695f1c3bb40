"""How tracks show themselves in a notebook."""

from contextlib import suppress
from html import escape

from tonguetrace.corpus.sources import open_take
from tonguetrace.errors import TonguetraceError
from tonguetrace.figures.plots import plot_tracks, svg_text
from tonguetrace.pages.viewer import viewer_html
from tonguetrace.tracks import Tracks

_LONGEST_PAGE = 120  # seconds; a longer take would swell the notebook
_FRAME = 'title="tonguetrace" style="width:100%;height:980px;border:0"'


def notebook_html(tracks: Tracks) -> str:
    """The viewer where there is a tongue to draw, and a plot otherwise."""
    caption = f"<p><code>{escape(repr(tracks))}</code></p>"
    if not len(tracks) or not tracks.channels:
        return caption
    with suppress(TonguetraceError):
        if (take := open_take(tracks)).duration() <= _LONGEST_PAGE:
            return f'<iframe srcdoc="{escape(viewer_html(take))}" {_FRAME}></iframe>'
    return caption + svg_text(plot_tracks(tracks.frames(tracks.time <= tracks.time[0] + _LONGEST_PAGE)))
