import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from skimage.metrics import structural_similarity
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from unshade.pipeline import runtime

from datagen.dataset import DatasetError
from datagen.errors import CommandError
from training import config, export, weights
from training.data.pairs import Pair
from training.evaluate import evaluate
from training.evaluation import validation
from training.networks.delighter import Delighter
from training.train import train

SHIPPED = runtime.WEIGHTS / "surface.onnx"
TINY = ["crop=32", "batch=2", "validation_pairs=1", "stock=1"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "OMP_NUM_THREADS": "1"}


def command(frames, out, *settings):
    options = ["--data", frames, "--out", out, "--init", SHIPPED, "--set", *TINY, "mix.relit=0", *settings]
    return ["-m", "training.train", "surface", *options]


def parameters(path):
    return torch.nn.utils.parameters_to_vector(p.contiguous() for p in weights.load_network(path)[1].parameters())


def test_fresh_frames_train_export_and_infer(fresh_frames, tmp_path):
    train(config.load("surface", [*TINY, "steps=3"]), [fresh_frames], tmp_path, init=SHIPPED)
    assert 0 < (parameters(tmp_path / "best.pt") - parameters(SHIPPED)).abs().max() < 0.02

    model = tmp_path / "new/model.onnx"
    assert export.export(tmp_path / "best.pt", model) < 1e-3
    errors = [evaluate(path, [fresh_frames], 1).summary()["overall"] for path in (tmp_path / "best.pt", model)]
    assert errors[1] == pytest.approx(errors[0], rel=0.01)  # rounding the weights costs next to nothing

    log = EventAccumulator(str(tmp_path)).Reload()
    assert [event.step for event in log.Scalars("loss")] == [1, 2, 3]
    assert log.Tags()["images"] == ["validation"]


@pytest.mark.parametrize("name", ["surface", "scene"])
def test_a_gpu_preset_trains_on_a_cpu_and_gives_its_averaged_weights(fresh_frames, streets, tmp_path, name):
    settings = config.load(f"{name}-gpu", [*TINY, "steps=2", "round=1", "workers=0", "compile=false"])
    train(settings, [fresh_frames] + [streets] * (name == "scene"), tmp_path, init=SHIPPED)
    trained, start = torch.load(tmp_path / "last.pt")["trained"], weights.load_network(SHIPPED)[1]
    result = weights.load_network(tmp_path / "best.pt")[1]
    moved, averaged = (each - start.unet.head.bias for each in (trained["unet.head.bias"], result.unet.head.bias))
    assert 0 < averaged.norm() < 0.01 * moved.norm()


def test_a_dataset_of_another_kind_is_refused_by_name(streets, tmp_path):
    with pytest.raises(DatasetError, match=f"{streets.name} holds streets; this network trains on surfaces"):
        train(config.load("surface", TINY), [streets], tmp_path, init=SHIPPED)


def test_the_paper_preset_trains_exports_and_prints_table_1(fresh_frames, tmp_path, monkeypatch):
    monkeypatch.setattr("training.evaluation.validation.SIZE", 64)
    train(config.load("paper", [*TINY, "steps=2"]), [fresh_frames], tmp_path)
    export.export(tmp_path / "last.pt", tmp_path / "paper.onnx")
    name, paper = weights.load_network(tmp_path / "paper.onnx")
    assert name == "paper" and paper.illumination.weight.abs().max() > 0
    table = evaluate(tmp_path / "paper.onnx", [fresh_frames], 1).table()
    for heading in ("Lit vs. albedo", "De-lit vs. albedo", "Mean Absolute Error", "Mean Square Error", "SSIM error"):
        assert heading in table


def test_an_export_that_disagrees_with_pytorch_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("training.networks.base.Part.run", lambda self, *batches: [np.float32(9)])
    with pytest.raises(weights.WeightsError, match="differs from PyTorch"):
        export.export(SHIPPED, tmp_path / "model.onnx")
    assert not (tmp_path / "model.onnx").exists()


@pytest.mark.parametrize("name", ["last.pt", "model.onnx"])
def test_damaged_weights_are_named(name, tmp_path):
    (tmp_path / name).write_bytes(SHIPPED.read_bytes()[:1000])
    with pytest.raises(weights.WeightsError, match=f"{name} is damaged"):
        weights.load_network(tmp_path / name)


@pytest.mark.parametrize("part", ["int8", "refiner", "refiner.int8"])
def test_a_part_of_a_model_points_to_the_whole(part):
    with pytest.raises(weights.WeightsError, match=r"give .*surface\.onnx"):
        weights.load_network(SHIPPED.with_suffix(f".{part}.onnx"))


def test_a_killed_run_resumes_to_the_same_weights(fresh_frames, tmp_path):
    settings = ["steps=8", "save_every=2", "echo=true", "ema_decay=0.5"]
    killed, whole = ([sys.executable, *command(fresh_frames, tmp_path / name, *settings)] for name in "ab")
    with subprocess.Popen(killed, env=ENVIRONMENT) as process:
        while not (tmp_path / "a/last.pt").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert 2 <= weights.read_checkpoint(tmp_path / "a/last.pt")["state"]["step"] < 8
    for arguments in (killed, whole):
        subprocess.run(arguments, env=ENVIRONMENT, check=True)
    torch.testing.assert_close(parameters(tmp_path / "a/last.pt"), parameters(tmp_path / "b/last.pt"))

    with pytest.raises(weights.WeightsError, match="other steps;"):
        train(config.load("surface", [*TINY, "mix.relit=0", *settings, "steps=9"]), [fresh_frames], tmp_path / "a")


def test_two_processes_learn_what_one_does_from_both_their_batches(fresh_frames, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    arguments = [sys.executable, *torchrun, *command(fresh_frames, tmp_path / "two", "steps=2", "loss.again=0")]
    subprocess.run(arguments, env=ENVIRONMENT | loopback, check=True, timeout=300)
    single = Delighter.batches

    def both(network, settings, *rest):
        first, second = (single(network, settings.for_rank(rank), *rest) for rank in (0, 1))
        assert not torch.equal(first(0).thumbnail_albedo, second(0).thumbnail_albedo)
        return lambda step: Pair(*map(torch.cat, zip(first(step), second(step), strict=True)))

    monkeypatch.setattr(Delighter, "batches", both)
    settings = config.load("surface", [*TINY, "mix.relit=0", "steps=2", "loss.again=0"])
    train(settings, [fresh_frames], tmp_path / "one", init=SHIPPED)
    two, one = (parameters(tmp_path / name / "last.pt") - parameters(SHIPPED) for name in ("two", "one"))
    assert (two - one).norm() < 0.05 * one.norm()


@pytest.mark.parametrize(("setting", "named"), [("stpes=3", "stpes"), ("mix.cast=2", "mix.cast"), ("crop=50", "crop")])
def test_a_wrong_setting_is_refused_by_name(setting, named, monkeypatch):
    from training.train import main

    monkeypatch.setattr(sys, "argv", ["train", "surface", "--data", "none", "--out", "run", "--set", setting])
    with pytest.raises(SystemExit, match=f"error: {named}: "):
        main()
    assert not Path("run").exists()


def test_the_ssim_is_scikit_images():
    truth = torch.rand(1, 3, 24, 31, generator=torch.Generator().manual_seed(0))
    picture = (truth + truth.flip(2) * 0.3).clamp(0, 1)
    expected = structural_similarity(picture[0].numpy(), truth[0].numpy(), channel_axis=0, data_range=1)
    assert 1 - validation.errors_of(picture, truth)[2].item() == pytest.approx(expected, abs=1e-4)


def test_a_preset_changes_only_what_it_names_in_the_one_it_extends(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: scene-gpu\nsteps: 7\nmix: {cast: 0.125}\n")
    assert config.load(str(tmp_path / "mine.yaml"), []) == config.load("scene-gpu", ["steps=7", "mix.cast=0.125"])
    assert config.load("scene-gpu", []).mix.paint == config.load("surface", []).mix.paint > 0
    (tmp_path / "mine.yaml").write_text("extends: mine\n")
    with pytest.raises(FileNotFoundError, match=r"extends mine, which is not one of .*surface"):
        config.load(str(tmp_path / "mine.yaml"), [])


@pytest.mark.parametrize(
    ("text", "fault"),
    [("extends: surface\nmix: {cast: 0.1}\nmix: {art: 0}", 'duplicate key "mix"'), ("", "holds no settings")],
)
def test_a_preset_that_cannot_mean_one_thing_is_refused_by_name(tmp_path, text, fault):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(CommandError, match=fault) as refusal:
        config.load(str(tmp_path / "mine.yaml"), [])
    assert "mine.yaml" in str(refusal.value)


def test_numbers_are_decimal():
    settings = config.load("surface", ["steps=010", "learning_rate=1e-3"])
    assert (settings.steps, settings.learning_rate) == (10, 0.001)
