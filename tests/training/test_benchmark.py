import re

from training import benchmark


def test_every_row_has_a_figure(tmp_path, monkeypatch):
    for name, value in {"SIDE": 64, "PRIME": 61, "HUGE": (96,), "FOLDER": 2}.items():
        monkeypatch.setattr(benchmark, name, value)
    monkeypatch.setattr("training.networks.paper.TILE", 64)
    rows = dict(benchmark.rows(tmp_path, 64, huge=True, device="cpu", runs=1))
    assert len(rows) == 15 and all(re.match(r"-?\d", figure) for figure in rows.values())
    assert next(float(figure) for measure, figure in rows.items() if "sparse" in measure) < 1e-4
