"""Keeps a former shadow out of the roughness.

The network's roughness drifts broadly with the light. A material's follows its colour instead, so the broad part is
replaced by a linear function of the log albedo, which is fitted where the light was full. Finer parts stay.
"""

import numpy as np

from ..imaging import filters, resample
from ..imaging.colour import Planes

SAMPLES = 128  # the fit sees about this many pixels, squared
BROAD = 1 / 24  # the blur's deviation, as a share of the picture's side
SHADE = (0.25, 0.7)  # log gains over that of the lit part: where a shadow starts to count, and where it does fully
RIDGE = (0.002, 0.001, 0.001, 0)  # on lightness, two chromas and the constant


def drift(feature: Planes, log_gain: Planes, log_photo: Planes, periodic: bool) -> Planes:
    """The broad part of one plane that the albedo does not explain."""
    shape = feature.shape[1:]
    small = resample.shrunk_shape(shape, max(1, np.sqrt(feature.size) / SAMPLES))
    values, gain, seen = (
        np.stack([resample.nearest(plane, small) for plane in each]) for each in (feature, log_gain, log_photo)
    )
    sigma, (red, green, blue) = BROAD * np.sqrt(values.size), seen + gain

    shade = filters.blur(gain.mean(0, keepdims=True), sigma / 2, periodic)
    weights = np.interp(shade - np.quantile(shade, 0.15), SHADE, [1, 0.02]).ravel()
    terms = np.stack([(red + green + blue) / 3, red - green, blue - green, np.ones_like(red)]).reshape(4, -1)
    terms[:3] -= terms[:3].mean(1, keepdims=True)
    weighted = terms * (weights / weights.sum())
    moments = np.einsum("ik,jk->ij", weighted, terms) + np.diag(RIDGE)
    fitted = np.einsum("i,ik->k", np.linalg.solve(moments, (weighted * values.ravel()).sum(1)), terms)
    residual = (values - fitted.reshape(values.shape)).astype(np.float32)
    return resample.resize(filters.blur(residual, sigma, periodic), shape, periodic, axis=1)
