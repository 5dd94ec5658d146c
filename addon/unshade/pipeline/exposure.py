"""How bright the albedo is as a whole."""

import numpy as np

from ..imaging.colour import BLACK
from ..imaging.encoding import Encoding
from ..models import FEATURES, LOG_GAIN, ModelSpec
from . import log_gain, scene
from .coarse_to_fine import Pass
from .photo import Photo

UNCLIPPED = 0.99  # the share of the surface that must stay under white; the rest is glints and noise
SLACK = 1.03  # so little past white is the network's own noise, as on white paper
HEADROOM = 0.92  # where that share ends if it was far past white: the full size adds grain to it
SAMPLES = 200  # the level is taken from about this many pixels, squared


def level(coarse: Pass, photo: Photo, spec: ModelSpec, target: Encoding) -> float:
    """The factor that brings the whole albedo down where lifting it would clip, as on a backlit wall; else 1."""
    step = 1 + int(np.sqrt(coarse.picture[0].size) / SAMPLES)
    seen, result = np.maximum(coarse.picture[:, ::step, ::step], BLACK), coarse.result[:, ::step, ::step]
    albedo = seen * log_gain.factor(np.exp(result[LOG_GAIN]), seen, photo.exposure)
    excess = albedo.max(0) / np.maximum(seen.max(0), photo.ceiling(target))
    if spec.is_upright:
        excess = excess[scene.ground(result[FEATURES])[0] > 0.5]
    peak = float(np.quantile(excess, UNCLIPPED)) if excess.size else 1
    return min(1, float(np.interp(peak, [SLACK, 1.5], [SLACK, HEADROOM])) / max(peak, 1))
