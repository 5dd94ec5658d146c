import os

import numpy as np
import OpenEXR
import pytest
import torch
from PIL import Image

from training.data import materials, stock
from training.data.stock import Stock

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_material_is_made_once_until_the_code_changes(monkeypatch):
    made, draw = [], materials.draw
    monkeypatch.setattr(materials, "CANVAS", 64)
    monkeypatch.setattr(materials, "draw", lambda seed: made.append(seed) or draw(seed))
    (first,), (again, second) = (Stock(5, count, 0, CPU).procedural() for count in (1, 2))
    assert made == [(5, 0), (5, 1)] and torch.equal(first, again) and not torch.equal(first, second)
    monkeypatch.setattr(stock, "_code_version", lambda: "edited")
    Stock(5, 1, 0, CPU).procedural()
    assert made[2:] == [(5, 0)]


def test_workers_make_the_same_stock(monkeypatch):
    alone = Stock(1, 1, 0, CPU).masks()
    monkeypatch.setattr(stock, "_code_version", lambda: "elsewhere")
    assert all(torch.equal(masks.atlas, alone[kind].atlas) for kind, masks in Stock(1, 1, 2, CPU).masks().items())


def test_a_scan_may_hold_an_exr_and_is_read_again_once_it_changes(tmp_path):
    rough = {"Y": np.full((8, 8), 0.25, np.float32)}
    OpenEXR.File({"type": OpenEXR.scanlineimage}, rough).write(str(tmp_path / "wall_rough_1k.exr"))
    for second, (grey, albedo) in enumerate({128: 0.2159, 255: 1}.items()):
        Image.new("L", (8, 8), grey).save(tmp_path / "wall_diff_1k.png")
        os.utime(tmp_path / "wall_diff_1k.png", (second, second))
        (scan,) = Stock(0, 1, 0, CPU).scans(tmp_path)
        assert scan.float().mean((1, 2)).tolist() == pytest.approx([albedo] * 3 + [0, 0, 0, 0.25], abs=1e-3)
