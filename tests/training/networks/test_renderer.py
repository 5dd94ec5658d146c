import sys

import numpy as np
import unshade
from unshade.pipeline import runtime

from datagen.dataset import read_index
from datagen.frames import read_frame, street_under
from training import config, export, relighting, weights
from training.data.depths import field_of_view, true_light
from training.train import train

SHIPPED = runtime.WEIGHTS / "renderer.onnx"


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


def test_the_scores_beat_their_baselines(streets, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["relighting", "--data", str(streets)])
    relighting.main()
    cross, light, renderer = (
        {cells[1].strip(): float(cells[2].strip(" °")) for cells in (row.split("|") for row in table.splitlines()[2:])}
        for table in capsys.readouterr().out.split("\n\n")
    )
    assert cross["scene, swapped"] < min(cross["scene, own light"], cross["do nothing"])
    assert light["scene"] < light["always the mean light"]
    assert renderer["exact depth"] < renderer["8-bit depth"] < renderer["do nothing"]
