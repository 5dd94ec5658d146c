import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve
from unshade.imaging import poisson

BORDERS = ["free", "fixed", "periodic"]
SHAPES = [(1, 1), (1, 9), (2, 3), (31, 17), (64, 48), (257, 521)]


def laplacian(u, border):
    padded = np.pad(u, 1, {"free": "edge", "fixed": "constant", "periodic": "wrap"}[border])
    return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:] - 4 * u


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("screening", [0, 0.01])
def test_a_known_solution_is_reproduced(shape, border, screening):
    y, x = np.mgrid[: shape[0], : shape[1]]
    known = np.sin(x / 40) * np.cos(y / 25) + 0.1 * np.random.default_rng(0).standard_normal(shape)
    if border != "fixed" and not screening:
        known -= known.mean()
    source = (laplacian(known, border) - screening * known).astype(np.float32)
    assert np.abs(poisson.solve(source, border, screening) - known).max() < 1e-4


@pytest.mark.parametrize("shape", [(13, 22), (67, 131)])
@pytest.mark.parametrize("border", BORDERS)
def test_it_agrees_with_a_sparse_direct_solver(border, shape):
    source = np.random.default_rng(1).standard_normal(shape).astype(np.float32)
    down, across = (np.array([laplacian(unit[None], border)[0] for unit in np.eye(side)]) for side in shape)
    own = 2 * 2 * (border == "fixed")  # each line's Laplacian also counted the zeros above and below it
    matrix = sparse.kronsum(across, down, "csc") + (own - 0.001) * sparse.identity(source.size)
    expected = spsolve(matrix, source.ravel()).reshape(shape)
    assert np.abs(poisson.solve(source, border, 0.001) - expected).max() < 1e-5 * np.abs(expected).max()
