import numpy as np
import torch
from torch import nn

from training.networks.paper import PaperNet, without_seams


def test_the_network_is_the_papers():
    network = PaperNet()
    convolutions = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.kernel_size == (3, 3)]
    assert len(network.encoder) == 5
    assert {m.padding_mode for m in convolutions} == {"reflect"}
    assert sum(isinstance(m, nn.ReLU6) for m in network.modules()) == len(convolutions)


def test_the_illumination_is_added_to_the_tile():
    network, tile = PaperNet(), torch.rand(1, 3, 32, 32)
    nn.init.constant_(network.illumination.bias, 0.25)
    torch.testing.assert_close(network(tile), tile + 0.25)


def test_seams_are_solved_with_zero_gradient_across_them_and_a_fixed_border():
    stitched = np.random.default_rng(0).random((20, 27, 3), np.float32)
    result = without_seams(stitched, tile=8)

    down, across = np.diff(stitched, axis=0), np.diff(stitched, axis=1)
    down[7::8] = across[:, 7::8] = 0
    divergence = np.diff(down, axis=0)[:, 1:-1] + np.diff(across, axis=1)[1:-1]
    laplacian = np.diff(result, 2, axis=0)[:, 1:-1] + np.diff(result, 2, axis=1)[1:-1]
    np.testing.assert_allclose(laplacian, divergence, atol=1e-5)
    np.testing.assert_array_equal(result[[0, -1]], stitched[[0, -1]])
    np.testing.assert_array_equal(result[:, [0, -1]], stitched[:, [0, -1]])
