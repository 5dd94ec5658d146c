import subprocess
import sys
from pathlib import Path

import pytest
from unshade.cli.command import main

from tests.support.pictures import save, sunlit

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def fresh_frames(tmp_path_factory):
    """Four frames from real Cycles, with a seed that no shipped weights were trained on. The last is held out."""
    folder = tmp_path_factory.mktemp("frames")
    settings = ["--count=4", "--size=192", "--seed=924", "--families=cobblestone,pebbles,cracked_mud,brick"]
    subprocess.run([sys.executable, ROOT / "datagen/render.py", f"--out={folder}", *settings], check=True)
    return folder


@pytest.fixture
def run(capfd):
    """Run the command, check its exit status, and return the lines that it printed."""

    def run(*arguments, status=0):
        capfd.readouterr()
        returned = main([str(argument) for argument in arguments])
        printed = "".join(capfd.readouterr())
        assert returned == status, printed
        return printed.splitlines()

    return run


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "photo.png", sunlit())
