"""Presets, and Dask on loopback."""

import time

import psutil
import pytest

from datagen import cluster, launch
from datagen.errors import GeneratorError
from datagen.settings import Settings


def test_presets_load_and_options_override_them():
    assert {name: launch.load(name, {})[0].kind for name in launch.PRESETS} == {
        k: k for k in ("scans", "streets", "surfaces")
    }
    settings, count = launch.load("streets", {"size": 64, "count": 3})
    assert (settings.resolution, settings.suns, count) == ((64, 48), 3, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_preset_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "my.yaml").write_bytes("# façades\r\ncount: 3\r\nfamilies: [brick]\r\n".encode(encoding))
    assert launch.load(str(tmp_path / "my.yaml"), {}) == (Settings(families=["brick"]), 3)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("count: 2\nsieze: 64", "sieze: extra inputs"),
        ("count: 2\nsize: large", "size: input should be a valid integer"),
        ("count: 2\nsuns: yes", "suns: input should be a valid integer"),
        ("count: 2\nsize: 9000", "size must be from 16 to 2048"),
        ("count: 2\nfamilies: brick", "families: input should be a valid list"),
        ("size: 64", "count: field required"),
        ("- 1", "the file: input should be a valid dictionary"),
        ("", "the file: input should be a valid dictionary"),
        ("count: [", "not valid YAML"),
    ],
)
def test_a_wrong_preset_is_refused_by_name(tmp_path, text, named):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(SystemExit, match=named):
        launch.main([str(tmp_path / "my.yaml"), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()


def test_a_malformed_scheduler_address_is_named():
    with pytest.raises(GeneratorError, match="nonsense://"):
        cluster.connect(None, "nonsense://127.0.0.1")


def test_two_workers_on_loopback_one_killed_make_the_same_frames(tiny, tmp_path, python):
    folder, log = tmp_path / "out", tmp_path / "log"
    with log.open("w") as output:
        launcher = python(
            "-m", "datagen.launch", "surfaces", "--out", folder, *tiny.options, "--workers", 2, stdout=output
        )
    while not any(folder.glob(".draft-*.exr-*")):
        assert launcher.poll() is None, log.read_text()
        time.sleep(0.02)
    family = [psutil.Process(launcher.pid), *psutil.Process(launcher.pid).children()]
    listening = [c.laddr.ip for process in family for c in process.net_connections() if c.status == "LISTEN"]
    rendering = [process for process in family if any("/bpy/" in m.path for m in process.memory_maps())]
    rendering[0].kill()
    assert launcher.wait(300) == 0, log.read_text()
    assert set(listening) == {"127.0.0.1"}
    assert "Restarting worker" in log.read_text()
    assert "6/6" in log.read_text()
    tiny.assert_same(folder)
