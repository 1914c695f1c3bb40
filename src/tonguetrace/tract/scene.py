"""All that is drawn of one speaker's head, for the pages and the figures alike."""

import numpy as np

from tonguetrace.tract import anatomy
from tonguetrace.tract.front import front_view
from tonguetrace.tract.pose import DRIVERS
from tonguetrace.tract.profile import GLOTTIS, JAW, TONGUE, Profile, fixed
from tonguetrace.tract.shapes import Alignment, KeyEntry, PartName, Scene, Shape, corner, line
from tonguetrace.tract.side import BOX, overlay, side_view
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
    profile = Profile(tract)
    side, second = side_view(tract, profile), overlay(tract, profile)
    return Scene(DRIVERS, side, second, _KEY, front_view(), _names(profile), solids(tract))


def _names(profile: Profile) -> list[PartName]:
    def name(text: str, x: float, z: float, align: Alignment, on: np.ndarray) -> PartName:
        return PartName(text, (x, z), align, Shape(text, line([on])))

    roof, lift, left, right = profile.roof, profile.lift, BOX[0] + 2, BOX[2] - 2
    uvula = anatomy.VELUM_END - anatomy.HARD_PALATE_END
    return [
        name("nasal cavity", -45, 56, "center", profile.high(-38, 43)),
        name("hard palate", -37, 32 + lift, "center", fixed(*roof[anatomy.HARD_PALATE_END - 6])),
        name("alveolar ridge", -8, 38 + lift, "center", fixed(*roof[anatomy.RIDGE + 1])),
        name("velum", left, 28, "left", profile.velum[:, uvula - 7] + fixed(-1, 3)),
        name("uvula", left, 9, "left", profile.velum[:, uvula] + fixed(-1.5, 1)),
        name("pharynx", left, -14, "left", fixed(*roof[anatomy.WALL + 3]) + fixed(2, 0)),
        name("epiglottis", left, -43, "left", corner(profile.epiglottis, 4.6) + fixed(1.2, 0)),
        name("vocal folds", left, -80, "left", profile.behind(-72, GLOTTIS - 0.5)),
        name("lips", right, 1, "right", corner(profile.upper_lip, 3.5) + fixed(-1.5, 0.5)),
        name("teeth", right, -26, "right", fixed(-4, -10) + JAW),
        name("jaw", right, -46, "right", fixed(-4, -40) + JAW),
        name("tip", -24, -17, "center", TONGUE[:, anatomy.APEX - 1]),
        name("blade", -32, -11, "center", TONGUE[:, anatomy.TIP - 1]),
        name("body", -48, -12, "center", TONGUE[:, anatomy.DORSUM + 2]),
        name("root", -54, -28, "center", TONGUE[:, anatomy.ROOT + 5]),
    ]
