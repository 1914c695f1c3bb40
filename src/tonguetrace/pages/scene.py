"""Shapes and poses as JSON, for the drawing that the viewer and the live page share."""

from typing import Any

import numpy as np

from tonguetrace.tract import anatomy, head
from tonguetrace.tract.tongue import Tract, surface_rings


def scene(tract: Tract) -> dict[str, Any]:
    def shapes(found: list[head.Shape]) -> list[dict[str, Any]]:
        return [
            {
                "fill": head.COLOURS[shape.fill],
                "outlined": shape.outlined,
                "rest": shape.rest.round(2).ravel().tolist(),
                "modes": [
                    [head.DRIVERS.index(n), mode.round(3).ravel().tolist()] for n, mode in shape.modes.items()
                ],
            }
            for shape in found
        ]

    under, over = head.side_shapes(tract)
    return {
        "under": shapes(under),
        "over": shapes(over),
        "front": shapes(head.front_shapes()),
        "sideView": head.SIDE_VIEW,
        "frontView": head.FRONT_VIEW,
        "colours": head.COLOURS,
        "drivers": len(head.DRIVERS),
        "top": [anatomy.ROOT - 2, anatomy.APEX + 6],
        "centre": anatomy.CENTRE.tolist(),
        "rings": np.round(surface_rings(), 3).T.tolist(),
        "roof": tract.roof[: anatomy.VELUM_END].round(2).ravel().tolist(),
    }
