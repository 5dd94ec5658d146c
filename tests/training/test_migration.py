import numpy as np
import pytest
import torch
from unshade.pipeline.libraries import onnx_runtime
from unshade.pipeline.runtime import VERSION, Model

from tests.support import released_weights
from training import config, optimiser, weights
from training.train import train

MODELS = [(2, "surface"), (2, "scene"), (3, "surface"), (3, "scene")]
CHECKPOINTS = [(1, "surface"), (1, "paper"), (2, "scene"), (3, "surface")]


def inputs(channels, stride):
    rng = np.random.default_rng(0)
    return rng.random((1, 3, 64, 96), "f") - 0.5, rng.random((1, channels, 64 // stride, 96 // stride), "f") / 4


def assert_same(after, before):
    for new, old in zip(after, before, strict=True):
        assert np.abs(old).mean() > 0.05
        np.testing.assert_allclose(new, old, atol=1e-4 * np.abs(old).max())


def checkpoint_of_the_model(version, name, folder):
    path = released_weights.checkpoint(version, name, folder)
    content, state = torch.load(path), released_weights.model(version, name, folder)
    torch.save(content | {"network": {key: state.get(key, value) for key, value in content["network"].items()}}, path)
    return path


@pytest.mark.parametrize("file", ["surface.onnx", "last.pt"])
def test_version_1_computes_the_log_gain_that_it_did(tmp_path, file):
    checkpoint_of_the_model(1, "surface", tmp_path)
    photo, guide = inputs(10, 2)
    old = onnx_runtime().InferenceSession(tmp_path / "surface.onnx")
    before = old.run(None, {"log_photo": photo, "guide": np.delete(guide, [3, 4, 5], 1)})
    assert_same([weights.load_network(tmp_path / file)[1].unet.run(photo, guide)[0][:, :3]], before)


@pytest.mark.parametrize(("version", "name"), MODELS)
def test_older_models_still_run_and_open_to_the_same_results(tmp_path, version, name):
    released_weights.model(version, name, tmp_path)
    paths = [tmp_path / f"{name}.onnx"]
    if (version, name) in CHECKPOINTS:
        paths.append(checkpoint_of_the_model(version, name, tmp_path))
    old = Model.stored(name, "cpu", tmp_path)
    for path in paths:
        new = weights.load_network(path)[1]
        assert_same(new.unet.run(*inputs(10, 2)), old.unet(*inputs(10, 2)))
        assert_same(new.refiner.run(*inputs(9, 4)), old.refiner(*inputs(9, 4)))


@pytest.mark.parametrize(("version", "name"), CHECKPOINTS[1:])
def test_each_parameter_keeps_its_optimiser_s_average(tmp_path, version, name):
    path = released_weights.checkpoint(version, name, tmp_path)
    old, new, network = torch.load(path)["network"], weights.read_checkpoint(path), weights.load_network(path)[1]
    optimisers, averages = optimiser.build(network, config.parse(new["config"])), {}
    for one, stored in zip(optimisers, new["optimisers"], strict=True):
        one.load_state_dict(stored)
    averages |= {parameter: state["exp_avg"] / 0.1 for parameter, state in optimisers[0].state.items()}
    for muon in optimisers[1:]:
        for kernels in (group["params"] for group in muon.param_groups):
            averages |= zip(kernels, muon.state[kernels[0]]["momentum"] / 0.08, strict=True)
    for key, parameter in network.named_parameters():
        if key in old and parameter.requires_grad:
            average = averages[parameter].reshape(parameter.shape)
            torch.testing.assert_close(average[tuple(map(slice, old[key].shape))], old[key])
            assert average.count_nonzero() == old[key].numel()


@pytest.mark.parametrize(("version", "name"), [(1, "paper"), (3, "surface")])
def test_an_older_run_resumes_under_its_preset(fresh_frames, tmp_path, version, name):
    checkpoint_of_the_model(version, name, tmp_path)
    tiny = ["crop=32", "batch=1", "steps=2", "validation_pairs=1", "save_every=1", "stock=1", "mix.relit=0"]
    train(config.load(name, tiny), [fresh_frames], tmp_path)
    resumed = torch.load(tmp_path / "last.pt")
    assert (resumed["version"], resumed["state"]["step"]) == (VERSION, 2)
    assert resumed["optimisers"][0]["state"][0]["step"] == 2


def test_a_newer_version_is_refused(tmp_path):
    torch.save({"version": VERSION + 1}, tmp_path / "last.pt")
    with pytest.raises(weights.WeightsError, match=f"last.pt has format version {VERSION + 1}"):
        weights.load_network(tmp_path / "last.pt")
