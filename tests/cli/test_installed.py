"""The package alone, away from the checkout. To be quick, its dependencies come from this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from unshade import delight

from tests.support.pictures import load, sunlit

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]


def install(source, site):
    subprocess.run([*PIP, "install", *ALONE, "--no-compile", "--target", site, source], check=True)
    return site


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", folder, ROOT], check=True)
    return install(next(folder.glob("unshade-*.whl")), folder / "site")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git repository")
    return install(f"git+{ROOT.as_uri()}", tmp_path_factory.mktemp("git"))


def unshade(site, photo):
    command = [shutil.which("unshade", path=site / "bin"), photo.name, "-o", "albedo.png"]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    return subprocess.run(command, cwd=photo.parent, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_the_installed_command_de_lights_a_photo(request, photo, source):
    result = unshade(request.getfixturevalue(source), photo)
    assert result.returncode == 0, result.stderr
    albedo = load(photo.with_name("albedo.png"))
    assert not np.array_equal(albedo, sunlit())
    if source == "from_wheel":  # git installs the last commit, which may be behind the working tree
        assert np.array_equal(albedo, delight(sunlit()))


@pytest.mark.parametrize("name", ["surface.onnx", "surface.int8.onnx"])
def test_a_damaged_model_file_is_named(from_wheel, photo, tmp_path, name):
    site = shutil.copytree(from_wheel, tmp_path / "site")
    model = site / "unshade" / "models" / name
    os.truncate(model, model.stat().st_size // 2)
    result = unshade(site, photo)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and str(model) in line
    assert not photo.with_name("albedo.png").exists()
