"""MSE, LMSE and DSSIM after Grosse et al. 2009 and Chen and Koltun 2013, and the overlap of shadows."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from skimage.metrics import structural_similarity
from unshade.imaging.colour import Linear, to_srgb

Encoded: TypeAlias = NDArray[np.float32]
"""Height × width × 3, through the sRGB curve."""

Mask: TypeAlias = NDArray[np.bool_]
"""Height × width."""

BRIGHTEST_LIGHT = 4  # times the light on level ground; a glint on dark paint would otherwise decide a frame's score
SHADOWED = 2 / 3  # a pixel is in shadow if less of its light than this is left


class Errors(NamedTuple):
    mse: float
    lmse: float
    dssim: float


def errors(estimate: Linear, truth: Linear, valid: Mask, ceiling: float = 1) -> Errors:
    estimate, truth = (to_srgb(layer.clip(0, ceiling)) for layer in (estimate, truth))
    return Errors(*(measure(estimate, truth, valid) for measure in (mse, lmse, dssim)))


def mse(estimate: Encoded, truth: Encoded, valid: Mask) -> float:
    return _squares(estimate[valid], truth[valid]) / truth[valid].size


def lmse(estimate: Encoded, truth: Encoded, valid: Mask) -> float:
    """With a scale for each window. A window is a tenth of the longer side, and overlaps the next by half."""
    step = max(1, round(max(valid.shape) / 20))
    squares, count = 0.0, 0
    for top in range(0, max(1, valid.shape[0] - step), step):
        for left in range(0, max(1, valid.shape[1] - step), step):
            window = np.s_[top : top + 2 * step, left : left + 2 * step]
            estimated, true = estimate[window][valid[window]], truth[window][valid[window]]
            squares, count = squares + _squares(estimated, true), count + true.size
    return squares / count


def dssim(estimate: Encoded, truth: Encoded, valid: Mask) -> float:
    """(1 − SSIM) ÷ 2. The sky is made true first, so that it costs nothing in the windows that reach it."""
    fitted = np.where(valid[..., None], _scale(estimate[valid], truth[valid]) * estimate, truth)
    _, similarity = structural_similarity(
        fitted, truth, data_range=1, channel_axis=2, gaussian_weights=True, use_sample_covariance=False, full=True
    )
    return (1 - float(similarity[valid].mean())) / 2


def shadow_overlap(estimate: Linear, truth: Linear, valid: Mask) -> tuple[int, int]:
    """The pixels that are shadowed in both layers, and in either. Sum each over all frames, then divide."""
    estimated, true = (layer.mean(2)[valid] < SHADOWED for layer in (estimate, truth))
    return int((estimated & true).sum()), int((estimated | true).sum())


def _scale(estimate: NDArray[np.float32], truth: NDArray[np.float32]) -> float:
    """The least-squares factor, one for all three channels."""
    return float((estimate * truth).sum() / max((estimate * estimate).sum(), 1e-12))


def _squares(estimate: NDArray[np.float32], truth: NDArray[np.float32]) -> float:
    return float(np.square(_scale(estimate, truth) * estimate - truth).sum())
