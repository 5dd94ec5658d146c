from functools import partial

import pytest
import torch
from unshade.pipeline.runtime import WEIGHTS

from tests.support import cuda_graph
from training import config, weights
from training.networks.layers import _upsampled_by_blending, upsampled
from training.step import Step

CPU = torch.device("cpu")


@pytest.fixture
def started(fresh_frames):
    """The shipped network under its GPU preset, at a small size, and its batches."""

    def started(*settings, name="surface", data=()):
        tiny = ["crop=32", "batch=1", "stock=1", "workers=0", "mix.relit=0", "compile=false"]
        preset = config.load(f"{name}-gpu", [*tiny, *settings])
        network = weights.load_network(WEIGHTS / f"{name}.onnx")[1].to(memory_format=torch.channels_last)
        batches = network.batches(preset, [fresh_frames, *data], CPU)
        return Step(network, preset, batches(0)), batches

    return started


def vector(network):
    return torch.cat([parameter.detach().flatten() for parameter in network.parameters()])


@pytest.mark.parametrize("name", ["surface", "scene"])
def test_a_replayed_step_follows_each_batch_and_rate(started, streets, monkeypatch, name):
    cuda_graph.emulate(monkeypatch)
    (plain, batches), (replayed, _) = (started(name=name, data=[streets] * (name == "scene")) for _ in range(2))
    assert not plain.uses_graph
    replayed.uses_graph = True
    monkeypatch.setattr("training.step.EAGER_STEPS", 1)
    for number, rate in enumerate([0.1, 0.2, 0.5]):
        assert replayed(batches(number), rate) == plain(batches(number), rate)
    assert replayed.graph.replays == 2
    assert torch.equal(vector(replayed.trained), vector(plain.trained))
    assert torch.equal(vector(replayed.result), vector(plain.result))


def test_the_result_is_a_running_average_of_the_weights(started):
    step, batches = started("ema_decay=0.75")
    expected = first = vector(step.result)
    for number in range(2):
        step(batches(number), 1)
        expected = 0.75 * expected + 0.25 * vector(step.trained)
    assert (expected - first).abs().max() > 1e-4
    torch.testing.assert_close(vector(step.result), expected, atol=1e-6, rtol=0)


def test_a_batch_that_is_not_finite_leaves_the_weights_whole(started):
    step, batches = started()
    assert step(batches(0)._replace(photo=batches(0).photo * torch.nan), 1).isnan()
    assert step(batches(1), 1).isfinite() and vector(step.trained).isfinite().all()


def test_the_loss_compiles_once_as_one_graph_and_keeps_its_value(started, monkeypatch):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph.forward

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend, fullgraph=True))
    (plain, batches), (compiled, _) = started(), started("compile=true")
    for number in (0, 17):  # a new batch, and a mirrored one
        assert compiled(batches(number), 0).item() == pytest.approx(plain(batches(number), 0).item(), rel=1e-4)
    assert len(graphs) == 1 and "interpolate" not in graphs[0].code


@pytest.mark.parametrize(("factor", "height"), [(2, 5), (4, 3), (8, 1)])
def test_the_compiled_upsampling_is_bilinear(factor, height):
    x = torch.randn(2, 3, height, 4, generator=torch.Generator().manual_seed(factor))
    torch.testing.assert_close(_upsampled_by_blending(x, factor), upsampled(x, factor))
