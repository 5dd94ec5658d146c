import sys

import numpy as np

from training import export, weights
from training.derendernet import __main__ as commands
from training.evaluation import datasets

TINY = ["batch=1", "workers=0"]


def test_an_experiment_trains_on_fsvg_and_its_export_cross_renders(
    fsvg_folder, street_frame, tmp_path, monkeypatch, capsys
):
    def rows(*arguments):
        monkeypatch.setattr(sys, "argv", ["derendernet", *map(str, arguments)])
        commands.main()
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
        return [line.split("|")[1].strip() for line in lines[2:]]

    data = ["--data", fsvg_folder, "--test", fsvg_folder]
    full, noisy = (tmp_path / name / "best.pt" for name in ("full", "noisy"))
    assert rows("noisy-depth", *data, "--out", tmp_path, "--set", *TINY, "steps=1") == [
        "do nothing",
        str(full),
        str(noisy),
    ]

    model = tmp_path / "paper.onnx"
    export.export(full, model)
    street = datasets.views([street_frame])[0]()[0]
    trained, exported = (weights.load_network(path)[1].eval().decompose(street) for path in (full, model))
    np.testing.assert_allclose(exported, trained, atol=0.01)
    assert rows("cross", model, "--data", street_frame) == ["do nothing", f"{model}, own light", f"{model}, swapped"]
