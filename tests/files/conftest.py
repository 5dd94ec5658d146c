import pytest
from unshade.cli import main

from tests.files.pictures import save, sunlit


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
