import os
import subprocess
import sys

import pytest

CALLS = {
    "import": "from unshade.pipeline.libraries import onnx_runtime; onnx_runtime()",
}


def run_at_home(home, *arguments, **variables):
    """Run Python as a new user would, with nothing set that moves a cache or switches telemetry off."""
    home.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home)) | variables
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("call", CALLS)
def test_a_run_leaves_nothing_in_the_home_folder(call, photo, tmp_path):
    result = run_at_home(tmp_path / "home", "-c", CALLS[call], photo)
    assert result.returncode == 0, result.stderr
    assert not list((tmp_path / "home").iterdir())
