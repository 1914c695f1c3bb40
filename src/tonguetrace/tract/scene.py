"""All that is drawn of one speaker's head, for the pages and the figures alike."""

from tonguetrace.tract.front import front_view
from tonguetrace.tract.pose import DRIVERS
from tonguetrace.tract.shapes import KeyEntry, Scene
from tonguetrace.tract.side import Head
from tonguetrace.tract.solids import solids
from tonguetrace.tract.tongue import Tract

_KEY = (
    KeyEntry("90% band", "band"),
    KeyEntry("closure", "closure", shown_by="any_closure"),
    KeyEntry("voicing", "voice", shown_by="voicing"),
    KeyEntry("nasal airflow", "breath", shown_by="nasal"),
    KeyEntry("unknown", "unknown_line", dashed=True, shown_by="any_unknown"),
)


def scene_of(tract: Tract) -> Scene:
    """The shapes that the rows of `pose.pose_rows` move."""
    head = Head(tract)
    return Scene(DRIVERS, head.view(), head.overlay(), _KEY, front_view(), head.names(), solids(tract))
