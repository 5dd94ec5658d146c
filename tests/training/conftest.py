import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from datagen.dataset import split_of
from datagen.job import Job
from datagen.settings import Settings


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path_factory, monkeypatch):
    """Training keeps its cache under the working directory, which the tests share."""
    monkeypatch.chdir(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def street_frame(tmp_path_factory):
    """One street from real Cycles under two suns, of a city that no shipped weights were trained on."""
    folder = tmp_path_factory.mktemp("streets")
    job = Job(folder, Settings(kind="streets", size=128, samples=2, seed=11), 2, shard=(1, 2))
    job.render(*job.start())
    return folder


@pytest.fixture(scope="session")
def streets(tmp_path_factory):
    """One street from real Cycles, which stands on both sides of the split."""
    folder = tmp_path_factory.mktemp("streets")
    options = ["--kind=streets", "--count=1", "--size=96", "--suns=2", "--seed=925", f"--out={folder}"]
    subprocess.run([sys.executable, Path(__file__).parents[2] / "datagen/render.py", *options], check=True)
    record = (folder / "000000.json").read_text()
    (folder / "000001.exr").write_bytes((folder / "000000.exr").read_bytes())
    (folder / "000001.json").write_text(record.replace('"train"', '"validation"'))
    return folder


@pytest.fixture
def fsvg_folder(tmp_path):
    """A frame of each split in FSVG's layout: a wall below two rows of sky, with its left half in shadow."""
    folder = tmp_path / "gta_train"
    (folder / "001").mkdir(parents=True)
    names = {split_of(f"001/{number:06d}_final.webp"): f"001/{number:06d}" for number in range(40)}
    albedo = np.full((12, 16, 3), (200, 150, 100), np.uint8)
    final, disparity = albedo.copy(), np.full_like(albedo, (1, 2, 3))
    final[:, :8] //= 2
    disparity[:2] = 0
    for name in names.values():
        for layer, pixels in {"final": final, "albedo": albedo, "disparity": disparity}.items():
            Image.fromarray(pixels).save(folder / f"{name}_{layer}.webp", lossless=True)
    return folder
