"""What a colour space's numbers mean. OCIO configs share no names, so Blender is asked to convert some."""

import bpy
import numpy as np
from mathutils import Color

from ...imaging.colour import to_linear
from .sources import is_linear

GREYS = np.linspace(0, 1, 257, dtype=np.float32)
MIDDLE, BRIGHTER = 128, 192  # among the greys


def conversion_to_srgb(colour_space: str) -> dict[str, list[float]]:
    """What is left to do to light that was decoded as linear or as sRGB. It is empty if that was right.

    `decoded` and `true` are points on a curve for each channel, after which `matrix` gives sRGB's primaries.
    """
    if not colour_space:
        return {}
    tinted = np.where(np.eye(3), GREYS[BRIGHTER], GREYS[MIDDLE])
    greys, tints = np.split(_light(colour_space, np.vstack([np.repeat(GREYS[:, None], 3, 1), tinted])), [len(GREYS)])
    curve, conversion = GREYS, {}
    if not is_linear(colour_space):
        curve, decoded = greys.mean(1), to_linear(GREYS)
        if not np.allclose(curve, decoded, rtol=0.005, atol=1e-4):
            conversion = {"decoded": decoded.tolist(), "true": curve.tolist()}
    matrix = (tints - greys[MIDDLE]) / (curve[BRIGHTER] - curve[MIDDLE])
    return (
        conversion if np.allclose(matrix, np.eye(3), atol=0.002) else conversion | {"matrix": matrix.ravel().tolist()}
    )


def _light(colour_space: str, colours: np.ndarray) -> np.ndarray:
    """In linear Rec. 709. Blender converts only what it loads, so the colours go through a packed file."""
    probe = bpy.data.images.new("Unshade probe", len(colours), 1, float_buffer=True, is_data=True)
    try:
        probe.pixels.foreach_set(np.column_stack([colours, np.ones(len(colours))]).astype(np.float32).ravel())
        probe.pack()
        probe.colorspace_settings.name = colour_space
        shown = np.reshape(probe.pixels[:], (-1, 4))[:, :3]
    finally:
        bpy.data.images.remove(probe)
    return np.array([Color(colour).from_scene_linear_to_rec709_linear()[:] for colour in shown])
