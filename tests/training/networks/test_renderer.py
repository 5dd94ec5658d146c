import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import unshade
from unshade.pipeline import runtime

from datagen.dataset import read_index
from datagen.frames import read_frame, street_under
from training import config, export, relighting, weights
from training.data.depths import field_of_view, true_light
from training.train import train

SHIPPED = runtime.WEIGHTS / "renderer.onnx"


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    """One street from real Cycles, which stands on both sides of the split."""
    folder = tmp_path_factory.mktemp("streets")
    options = ["--kind=streets", "--count=1", "--size=96", "--suns=2", "--seed=925", f"--out={folder}"]
    subprocess.run([sys.executable, Path(__file__).parents[3] / "datagen/render.py", *options], check=True)
    record = (folder / "000000.json").read_text()
    (folder / "000001.exr").write_bytes((folder / "000000.exr").read_bytes())
    (folder / "000001.json").write_text(record.replace('"train"', '"validation"'))
    return folder


def test_shading_follows_cycles_for_each_sun(streets):
    path, record = next(iter(read_index(streets).items()))
    frame = read_frame(path)
    for sun in (0, 1):
        truth = street_under(frame, record, sun)["shading"]
        shading = unshade.render_shading(frame["depth"], true_light(record, sun), field_of_view=field_of_view(record))
        error, undone = (np.abs(np.log(each / truth))[frame["sky_mask"] == 0].mean() for each in (shading, 1))
        assert error < 0.6 * undone


def test_training_goes_on_from_the_shipped_module_and_exports(streets, tmp_path):
    train(config.load("scene/renderer", ["steps=2", "batch=2", "validation_pairs=2"]), [streets], tmp_path, SHIPPED)
    assert export.export(tmp_path / "best.pt", tmp_path / "renderer.onnx") < 1e-3
    before, after = (
        weights.load_network(path)[1].renderer.head.weight for path in (SHIPPED, tmp_path / "renderer.onnx")
    )
    assert 0 < (before - after).abs().max() < 0.01


def test_the_scores_stand_beside_their_baselines(streets, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["relighting", "--data", str(streets)])
    relighting.main()
    printed = capsys.readouterr().out
    assert printed.count("do nothing") == 2
    assert all(row in printed for row in ("scene, swapped", "always the mean light", "8-bit depth"))
