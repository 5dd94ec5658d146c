import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from datagen import dataset
from datagen.frames import read_frame
from datagen.job import Job
from datagen.settings import Settings

ROOT = Path(__file__).parents[2]


class Tiny:
    """A dataset that is quick to render, made once in this process for other ways of running to be compared with."""

    settings = Settings(size=16, samples=1, suns=1, seed=7, families=["stucco", "brick"])
    count = 6
    options = "--size 16 --samples 1 --suns 1 --seed 7 --families stucco,brick --count 6".split()  # noqa: SIM905

    def __init__(self, folder):
        self.folder = folder
        job = Job(folder, self.settings, self.count)
        for index in job.start():
            job.render(index)

    def assert_same(self, other):
        """The same files and no others, the same records, the same pixels."""
        assert sorted(p.name for p in other.iterdir()) == sorted(p.name for p in self.folder.iterdir())
        records = dataset.read_index(other)
        for path, record in dataset.read_index(self.folder).items():
            assert records[other / path.name] == record
            np.testing.assert_equal(read_frame(other / path.name), read_frame(path))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def python():
    """Starts Python in the checkout. Whatever is still running after the test is killed."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        started.append(subprocess.Popen(command, cwd=ROOT, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
