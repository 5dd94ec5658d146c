import re
from argparse import Namespace

from training import benchmark


def test_every_row_has_a_figure(tmp_path, monkeypatch):
    for name, value in {"SIDE": 64, "PRIME": 61, "HUGE": (96,), "FOLDER": 2, "LADDER": (8,)}.items():
        monkeypatch.setattr(benchmark, name, value)
    monkeypatch.setattr("training.networks.paper.TILE", 64)
    (baseline := tmp_path / "baseline.py").write_text("print(1000)")
    rows = dict(
        benchmark.rows(tmp_path, Namespace(side=96, huge=True, device="cpu", runs=1, photo=None, baseline=baseline))
    )
    assert rows["The baseline script, 96², compute alone"] == "1000.0 s"
    assert len(rows) == 24 and all(re.match(r"-?\d", figure) for figure in rows.values())
    assert next(float(figure) for measure, figure in rows.items() if "sparse" in measure) < 1e-4
