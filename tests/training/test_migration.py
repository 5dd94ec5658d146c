import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from PIL import Image

from training import config, weights
from training.networks.paper import PaperNet
from training.train import train

RELEASE = "d254302"  # the last commit that wrote format version 1


@pytest.fixture
def released_model(tmp_path):
    shown = ["git", "-C", Path(__file__).parent, "show", f"{RELEASE}:addon/unshade/models/surface.onnx"]
    found = subprocess.run(shown, capture_output=True)
    if found.returncode:
        pytest.skip("the released weights are in git history, which this checkout lacks")
    (tmp_path / "old.onnx").write_bytes(found.stdout)
    return tmp_path / "old.onnx"


@pytest.mark.parametrize("suffix", [".onnx", ".pt"])
def test_version_1_weights_compute_what_they_did(released_model, suffix):
    stored = {e.name: torch.tensor(onnx.numpy_helper.to_array(e)) for e in onnx.load(released_model).graph.initializer}
    checkpoint = {"version": 1, "config": {"network": "surface"}, "network": stored, "optimisers": [{}]}
    torch.save(checkpoint, released_model.with_suffix(".pt"))
    sample = np.asarray(Image.open(files("unshade") / "samples/sample.jpg").resize((96, 64)), "f").transpose(2, 0, 1)
    photo, guide = 2.2 * np.log(sample[None] / 120 + 0.1), np.random.default_rng(0).random((1, 10, 32, 48), "f") / 4
    old = onnxruntime.InferenceSession(released_model)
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
