import pytest


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Training caches decoded frames under the working directory."""
    monkeypatch.chdir(tmp_path)
