import numpy as np
import pytest
from unshade.imaging import multigrid, poisson

from tests.support.reliefs import noise


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("shape", [(640, 512), (1031, 1153), (65, 4099)])
def test_it_agrees_with_the_direct_solver(shape, periodic):
    rough = sum(noise(shape, sigma, seed) * sigma for seed, sigma in enumerate([1, 3, 10, 30]))
    padded = np.pad(rough, 1, "wrap" if periodic else "edge")
    source = padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2] - 4 * rough
    exact = poisson.solve(source, "periodic" if periodic else "free", 1e-4)
    error = multigrid.solve(source, periodic, 1e-4) - exact
    assert error.std() < 0.015 * exact.std() and np.abs(error).max() < 0.06 * exact.std()
    assert np.diff(error).std() < 0.05 * np.diff(exact).std()
