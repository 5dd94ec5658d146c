"""The one log gain of a whole scan: the fitted daylight first, and then what the network still sees."""

from collections.abc import Callable

import numpy as np

from . import daylight, views
from .ambient import ambient
from .pairs import Pairs
from .scan import Flags, Floats
from .surface import Surface

Progress = Callable[[float], None]


def part(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction)


def log_gain(
    surface: Surface, colours: Floats, is_known: Flags, network: views.Delighter, progress: Progress
) -> Floats:
    sky, bounce = map(surface.interpolated, ambient(surface, colours, part(progress, 0, 0.25)))
    pairs = Pairs.draw(surface, colours, is_known)
    fitted = daylight.fit(surface, pairs, sky[pairs.nodes], bounce[pairs.nodes])
    light = (
        fitted.ambient(sky, bounce)
        + surface.graph.smoothed(fitted.exposure(surface, slice(None)))[:, None] * fitted.sun
    )
    gain = -np.log(light)
    gain += views.network_log_gain(surface, colours / light, is_known, network, part(progress, 0.45, 1))
    return gain - np.quantile(gain[is_known], 0.2, 0).astype(np.float32)
