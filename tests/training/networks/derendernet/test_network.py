import pytest
import torch

from training import config
from training.evaluation import datasets
from training.networks.derendernet import batches
from training.networks.derendernet.network import DeRenderNet

CPU = torch.device("cpu")
TINY = ["batch=1", "workers=0"]


def test_the_loss_reaches_every_weight_under_mixed_precision(fsvg_folder):
    settings, network = config.load("scene/paper", TINY), DeRenderNet()
    with torch.autocast("cpu", torch.bfloat16):
        loss = network.loss(network.batches(settings, [fsvg_folder], CPU)(0), settings)
    loss.backward()
    assert loss.dtype == torch.float32
    assert all(0 < parameter.grad.norm() < torch.inf for parameter in network.parameters())
    assert {m.kernel_size for m in network.modules() if isinstance(m, torch.nn.Conv2d)} == {(5, 5)}


def test_depth_noise_changes_only_what_the_rendering_module_gets(street_frame):
    clean, noisy = (
        batches.Batches(datasets.views([street_frame]), config.load("scene/paper", [*TINY, setting]), CPU)(3)
        for setting in ("derendernet.depth_noise=0", "derendernet.depth_noise=0.1")
    )
    assert all(map(torch.equal, clean[:-1], noisy[:-1]))
    assert (noisy.disparity / clean.disparity)[clean.valid > 0].log().std() == pytest.approx(0.1, rel=0.05)


def test_a_large_dataset_comes_through_in_portions(street_frame, fsvg_folder, monkeypatch):
    monkeypatch.setattr(batches, "HELD", 1)
    views = [datasets.views([folder])[0] for folder in (fsvg_folder, street_frame)]
    batch = batches.Batches(views, config.load("scene/paper", TINY), CPU)
    assert [bool(batch(number).disparity.max() > 20) for number in range(3)] == [True, False, True]
