import numpy as np
import pytest
from unshade.maps import HEIGHT_RANGE
from unshade.material import relief
from unshade.pipeline import surface


def hills(height, width):
    """A tiling relief in pixel widths, and its normals with +Y up."""
    y, x = np.mgrid[:height, :width]
    down, across = 2 * np.pi * 9 / height, 2 * np.pi * 11 / width
    rise = 1.5 * np.sin(down * y) + np.cos(across * x + 1)
    normals = np.stack([across * np.sin(across * x + 1), 1.5 * down * np.cos(down * y), np.ones(rise.shape)])
    return rise, (normals / np.linalg.norm(normals, axis=0)).astype(np.float32)


@pytest.mark.parametrize("periodic", [False, True])
def test_height_is_the_relief_of_the_normals_at_a_fixed_scale(periodic):
    known, normals = hills(211, 256)
    height = relief.height(np.dstack(surface.slopes(surface.normal(normals))), periodic)
    error = (height - 0.5) * HEIGHT_RANGE * 256 - known
    assert np.abs(error).mean() < (0.05 if periodic else 0.15)


@pytest.mark.parametrize("periodic", [False, True])
def test_a_tilted_plane_does_not_drift(periodic):
    assert np.abs(relief.height(np.full((50, 70, 2), 0.25, np.float16), periodic) - 0.5).max() < 1e-6
