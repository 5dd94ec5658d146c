import pytest
import torch

from training.deployment.calibration import LARGEST_WEIGHT, rounded


@pytest.mark.parametrize("seed", range(3))
def test_rounding_that_makes_up_for_itself_beats_plain_rounding(seed):
    torch.manual_seed(seed)
    kernel, inputs = torch.randn(8, 150), torch.randn(2000, 20) @ torch.randn(20, 150) + 0.3 * torch.randn(2000, 150)
    integers, steps = rounded(kernel, inputs.T @ inputs)
    assert integers.abs().max() <= LARGEST_WEIGHT
    ours, plain = (
        (inputs @ (whole * steps[:, None] - kernel).T).std() for whole in (integers, (kernel / steps[:, None]).round())
    )
    assert ours < plain / 2
