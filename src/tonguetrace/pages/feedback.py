"""An assessment as data for a page, and as a page of its own."""

from typing import Any

import numpy as np

from tonguetrace.coaching.assessment import CAUTION, Assessment
from tonguetrace.inversion.channels import SpeakerFrame
from tonguetrace.inversion.estimate import Estimate
from tonguetrace.model.file import load_model
from tonguetrace.pages import html
from tonguetrace.pages.scene import scene
from tonguetrace.phones import IPA
from tonguetrace.tract.head import pose_rows
from tonguetrace.tract.tongue import Tract


def feedback_data(assessment: Assessment) -> dict[str, Any]:
    frame = SpeakerFrame(load_model())

    def pose(posture: np.ndarray) -> list[float]:
        mean, flags = posture[None, :-2], np.r_[1, posture[-2:]][None]
        tracks = frame.tracks(Estimate(np.zeros(1), mean, 0 * mean, flags))
        return pose_rows(tracks, Tract())[0].astype(float).round(2).tolist()

    return {
        "score": assessment.score,
        "caution": CAUTION,
        "words": [
            {
                "text": word[0].word,
                "phones": [{"ipa": IPA[p.phone], "score": p.score, "weak": p.weak} for p in word],
            }
            for word in assessment.words
        ],
        "weak": [
            {"remark": p.remark, "said": pose(p.said), "target": pose(p.target)}
            for p in assessment.phones
            if p.weak
        ],
    }


def feedback_html(assessment: Assessment, name: str) -> str:
    data = {"name": name, "scene": scene(Tract()), "feedback": feedback_data(assessment)}
    body = '<h1 id="title"></h1><div id="feedback"></div>'
    return html.page(
        f"{name} · tonguetrace", body, scripts=("drawing.js", "feedback.js", "coach.js"), data=data
    )
