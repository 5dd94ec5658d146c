import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from PIL import Image
from unshade.pipeline.libraries import onnx_runtime
from unshade.pipeline.runtime import Model

from training import config, optimiser, weights
from training.networks.paper import PaperNet
from training.registry import NETWORKS
from training.train import train

RELEASES = {1: "d254302", 2: "3a2a302"}  # the last commit that wrote each format version


def released(version, name, folder):
    shown = ["git", "-C", Path(__file__).parent, "show", f"{RELEASES[version]}:addon/unshade/models/{name}"]
    found = subprocess.run(shown, capture_output=True)
    if found.returncode:
        pytest.skip("the released weights are in git history, which this checkout lacks")
    (folder / name).write_bytes(found.stdout)
    return folder / name


def sample_inputs():
    sample = np.asarray(Image.open(files("unshade") / "samples/sample.jpg").resize((96, 64)), "f").transpose(2, 0, 1)
    return 2.2 * np.log(sample[None] / 120 + 0.1), np.random.default_rng(0).random((1, 10, 32, 48), "f") / 4


@pytest.mark.parametrize("suffix", [".onnx", ".pt"])
def test_version_1_weights_compute_what_they_did(tmp_path, suffix):
    released_model = released(1, "surface.onnx", tmp_path)
    stored = {e.name: torch.tensor(onnx.numpy_helper.to_array(e)) for e in onnx.load(released_model).graph.initializer}
    checkpoint = {"version": 1, "config": {"network": "surface"}, "network": stored, "optimisers": [{}]}
    torch.save(checkpoint, released_model.with_suffix(".pt"))
    photo, guide = sample_inputs()
    old = onnx_runtime().InferenceSession(released_model)
    before = old.run(None, {"log_photo": photo, "guide": np.delete(guide, [3, 4, 5], 1)})[0]
    after = weights.load_network(released_model.with_suffix(suffix))[1].unet.run(photo, guide)[0]
    assert np.abs(before).mean() > 0.05
    np.testing.assert_allclose(after[:, :3], before, atol=1e-4)


def test_a_version_1_run_of_the_paper_preset_resumes_with_its_averages(fresh_frames, tmp_path):
    settings = config.load("paper", ["crop=32", "batch=1", "steps=2", "stock=1", "validation_pairs=1"])
    network = PaperNet()
    adam = torch.optim.Adam([{"params": [p], "peak": 3e-4} for p in network.parameters()], fused=True)
    network(torch.rand(1, 3, 32, 32)).sum().backward()
    adam.step()
    content = {
        "version": 1,
        "config": settings.model_dump(exclude={"loss", "materials"}),
        "network": network.state_dict(),
    }
    state = {"step": 1, "pairs": 1, "seconds": 1.0, "best": 1.0}
    torch.save(content | {"state": state, "optimisers": [adam.state_dict()]}, tmp_path / "last.pt")
    train(settings, [fresh_frames], tmp_path)
    (resumed,) = weights.read_checkpoint(tmp_path / "last.pt")["optimisers"]
    assert {int(entry["step"]) for entry in resumed["state"].values()} == {2}


@pytest.mark.parametrize("name", ["surface", "scene"])
def test_version_2_models_still_run_and_train_on_from_the_same_result(tmp_path, name):
    released(2, f"{name}.refiner.onnx", tmp_path)
    _, network = weights.load_network(released(2, f"{name}.onnx", tmp_path))
    before = Model.stored(name, "cpu", tmp_path).unet(*sample_inputs())[0]
    assert np.abs(before).mean((0, 2, 3)).min() > 0
    np.testing.assert_allclose(network.unet.run(*sample_inputs())[0], before, atol=1e-4)


@pytest.mark.parametrize("muon_rate", [0, 0.002])
def test_a_version_2_checkpoint_keeps_each_parameter_s_averages(tmp_path, muon_rate):
    settings, old = config.load("scene", [f"muon_rate={muon_rate}"]), NETWORKS["scene"]()
    del old.unet.head_for_light
    optimisers = optimiser.build(old, settings)
    for parameter in old.parameters():
        parameter.grad = torch.randn_like(parameter)
    optimisers[0].step()
    content = {"version": 2, "config": settings.model_dump(), "network": old.state_dict()}
    torch.save(content | {"optimisers": [one.state_dict() for one in optimisers]}, tmp_path / "last.pt")

    _, new = weights.load_network(tmp_path / "last.pt")
    adam = optimiser.build(new, settings)[0]
    adam.load_state_dict(weights.read_checkpoint(tmp_path / "last.pt")["optimisers"][0])
    assert len(adam.state) == len(optimisers[0].state) > 50
    for name, parameter in old.named_parameters():
        if averages := optimisers[0].state.get(parameter):
            assert torch.equal(adam.state[new.get_parameter(name)]["exp_avg"], averages["exp_avg"])
