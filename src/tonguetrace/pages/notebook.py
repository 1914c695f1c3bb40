"""How tracks show themselves in a notebook."""

from html import escape

from tonguetrace.corpus.opening import open_take
from tonguetrace.figures.plots import plot_tracks, svg_text
from tonguetrace.pages.viewer import viewer_html
from tonguetrace.tracks import Tracks

_LONGEST_PAGE = 120  # seconds; a longer take would swell the notebook


def notebook_html(tracks: Tracks) -> str:
    """The viewer where there is a tongue to draw, and a plot otherwise."""
    caption = f"<p><code>{escape(repr(tracks))}</code></p>"
    if not len(tracks) or not tracks.channels:
        return caption
    if tracks.time[-1] <= _LONGEST_PAGE and (take := open_take(tracks)).tract:
        return (
            f'<iframe srcdoc="{escape(viewer_html(take))}" style="width:100%;height:900px;border:0"></iframe>'
        )
    return caption + svg_text(plot_tracks(tracks.frames(tracks.time <= tracks.time[0] + _LONGEST_PAGE)))
