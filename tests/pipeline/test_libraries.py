import os
import subprocess
import sys

import pytest

DELIGHT = "import numpy, unshade; unshade.delight(numpy.full((64, 64, 3), 90, 'uint8'))"
RUNS = {
    "api": ["-c", DELIGHT],
    "command": ["-m", "unshade", "photo.png"],
}


def run_at_home(folder, *arguments, **variables):
    """Run Python as a new user would, with nothing set that moves a cache or switches telemetry off."""
    (home := folder / "home").mkdir()
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home)) | variables
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("run", RUNS)
def test_a_run_leaves_nothing_in_the_home_folder(run, photo):
    result = run_at_home(photo.parent, *RUNS[run])
    assert result.returncode == 0, result.stderr
    assert not list((photo.parent / "home").iterdir())


def test_telemetry_is_switched_off_in_a_runtime_that_was_imported_first(tmp_path):
    host = "from unshade.pipeline.libraries import load_visual_cpp; load_visual_cpp(); "
    host += "import onnxruntime; onnxruntime.disable_telemetry_events = lambda: print('off'); "
    assert run_at_home(tmp_path, "-c", host + DELIGHT, ORT_DISABLE_TELEMETRY="1").stdout.split() == ["off"]


def test_a_runtime_that_does_not_load_is_named(photo):
    (photo.parent / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    result = run_at_home(photo.parent, *RUNS["command"])
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "ONNX Runtime did not load (DLL load failed)" in line
    assert "memory" not in line and "damaged" not in line
