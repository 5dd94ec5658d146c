"""The height and the normals, both from the slopes, so that they agree."""

import numpy as np

from ..imaging import multigrid, parallel, resample
from ..imaging.colour import Planes
from ..imaging.encoding import Encoding, Pixels
from ..imaging.poisson import Field
from ..maps import HEIGHT_RANGE

DRIFT = 1 / 8  # of the longer side: swells much wider than this are mostly summed error, and are levelled


def normals(slopes: Planes) -> Planes:
    """Unit vectors with +Y up."""
    up = 1 / np.sqrt(1 + np.square(slopes).sum(0))
    return np.stack([-slopes[1] * up, slopes[0] * up, up])


def height(slopes: Pixels, periodic: bool) -> Field:
    """The surface whose slopes are nearest to these, less their overall tilt. 0.5 is its mean level."""
    longer = max(slopes.shape[:2])
    field = multigrid.solve(
        _divergence(slopes, periodic, 1 / (HEIGHT_RANGE * longer)), periodic, (DRIFT * longer) ** -2
    )
    parallel.each(
        lambda band: np.clip(field[band] + 0.5, 0, 1, out=field[band]), parallel.bands(len(field), 1, multigrid.ROWS)
    )
    return field


def _divergence(slopes: Pixels, periodic: bool, scale: float) -> Field:
    """Times `scale`. Nothing flows across a border that is not periodic."""
    rows, columns = slopes.shape[:2]
    source, encoding = np.empty((rows, columns), np.float32), Encoding.of(slopes)
    sign, (before, after) = 1 if periodic else -1, resample.fold(np.array([-1, columns]), columns, periodic)

    def fill(band: slice) -> tuple[float, float]:
        part = encoding.decode(resample.window(slopes, range(band.start - 1, band.stop + 1), range(columns), periodic))
        down, across = part[..., 0], np.empty((len(part) - 2, columns + 2), np.float32)
        across[:, 1:-1] = part[1:-1, :, 1]
        across[:, 0], across[:, -1] = sign * across[:, before + 1], sign * across[:, after + 1]
        down[0] *= sign if band.start == 0 else 1
        down[-1] *= sign if band.stop == rows else 1
        target = np.subtract(down[2:], down[:-2], out=source[band])
        target += across[:, 2:]
        target -= across[:, :-2]
        target *= scale / 2
        return float(down[1:-1].sum()), float(across[:, 1:-1].sum())

    tilts = np.sum(parallel.each(fill, parallel.bands(rows, 1, multigrid.ROWS)), 0) * scale / source.size
    if not periodic:
        for lines, tilt in zip((source, source.T), tilts, strict=True):
            lines[0] -= tilt
            lines[-1] += tilt
    return source
