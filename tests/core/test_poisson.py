import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve
from unshade import poisson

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


@pytest.mark.parametrize("border", BORDERS)
def test_it_agrees_with_a_sparse_direct_solver(border):
    shape = (13, 22)
    source = np.random.default_rng(1).standard_normal(shape).astype(np.float32)
    columns = [(laplacian(unit, border) - 0.05 * unit).ravel() for unit in np.eye(source.size).reshape(-1, *shape)]
    expected = spsolve(sparse.csc_array(np.transpose(columns)), source.ravel()).reshape(shape)
    np.testing.assert_allclose(poisson.solve(source, border, 0.05), expected, atol=1e-5)
