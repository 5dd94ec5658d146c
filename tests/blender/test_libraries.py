"""The worker must find the libraries that Unshade came with, whatever Blender and other add-ons have done."""

import os
import platform
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import bpy
import pytest
from unshade import UnshadeError
from unshade.blender import preferences
from unshade.blender.client import launcher, process
from unshade.blender.client.worker_process import WORKER
from unshade.pipeline.devices import DEVICES

from tests.support import studio

PYTHON = f"cp{sys.version_info.major}{sys.version_info.minor}"


def wheel(folder, name, files, version="2.0", tags="py3-none-any"):
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}-{version}-{tags}.whl"
    with ZipFile(path, "w") as archive:
        for member, text in (files | {f"{name}-{version}.dist-info/RECORD": ""}).items():
            archive.writestr(member, text)
    return path


def install_as_blender_4_2_does(path, shared):
    with ZipFile(path) as archive:
        archive.extractall(shared)


def folders_for(tmp_path, *wheels):
    plan = launcher.Plan([], [], list(map(str, wheels)), str(tmp_path / "shared"), str(tmp_path / "private"))
    return launcher.wheel_folders(plan)


def first_found(folders, name):
    return next(path.read_text() for folder in folders if (path := Path(folder, name)).exists())


def run_command(tmp_path):
    path = studio.save(tmp_path / "photo.png")
    return subprocess.run(process.command_line("__main__", str(path)), capture_output=True, text=True)


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """The zip's folder of wheels, in a profile of its own."""
    monkeypatch.setattr(process, "WHEELS", tmp_path / "wheels")
    monkeypatch.setattr(bpy.utils, "user_resource", lambda kind, path="": str(tmp_path / kind / path))
    return process.WHEELS


@pytest.fixture
def chosen():
    entry = bpy.context.preferences.addons.new()
    entry.module = preferences.ADDON
    yield entry.preferences
    bpy.context.preferences.addons.remove(entry)


def test_a_wheel_that_blender_installed_whole_is_not_unpacked_again(tmp_path):
    ours = wheel(tmp_path, "vips", {"vips.py": "ours"})
    install_as_blender_4_2_does(ours, tmp_path / "shared")
    assert folders_for(tmp_path, ours) == [str(tmp_path / "shared")]
    assert not (tmp_path / "private").exists()


def test_a_dll_ends_up_beside_the_module_that_needs_it(tmp_path):
    ours = wheel(tmp_path, "vips", {"vips.pyd": "ours", "vips-2.0.data/platlib/libvips-42.dll": "library"})
    install_as_blender_4_2_does(ours, tmp_path / "shared")
    (folder,) = folders_for(tmp_path, ours)
    assert Path(folder, "vips.pyd").exists() and Path(folder, "libvips-42.dll").read_text() == "library"


@pytest.mark.parametrize(("name", "version", "text"), [("vips", "3.0", "mine"), ("vips_gpu", "2.0", "another's")])
def test_our_library_wins_over_another_extensions_in_the_shared_folder(tmp_path, name, version, text):
    ours, plain = wheel(tmp_path, "vips", {"vips.py": "ours"}), wheel(tmp_path, "exr", {"exr.py": "plain"})
    installed = [plain, *([ours] if name != "vips" else []), wheel(tmp_path, name, {"vips.py": text}, version)]
    for path in installed:
        install_as_blender_4_2_does(path, tmp_path / "shared")
    folders = folders_for(tmp_path, plain, ours)
    assert (first_found(folders, "vips.py"), first_found(folders, "exr.py")) == ("ours", "plain")


def test_unpacking_is_resumed_and_what_older_versions_left_is_removed(tmp_path):
    folders_for(tmp_path, wheel(tmp_path, "vips", {"vips.py": "old"}, "1.0"))
    (tmp_path / "private" / "1.part").touch()
    for entry in (tmp_path / "private").iterdir():
        os.utime(entry, (0, 0))
    ours = wheel(tmp_path, "vips", {"vips.py": "ours", "more.py": "more"})
    (folder,) = folders_for(tmp_path, ours)
    Path(folder, "more.py").unlink()
    assert first_found(folders_for(tmp_path, ours), "more.py") == "more"
    assert list(map(str, (tmp_path / "private").iterdir())) == [folder]


def test_the_worker_imports_the_bundled_wheel_of_its_own_python(tmp_path, bundle):
    for python in ("cp39", PYTHON, "cp399"):
        wheel(
            bundle, "onnxruntime", {"onnxruntime.py": f"raise ImportError('{python}')"}, tags=f"{python}-{python}-any"
        )
    assert f"did not load ({PYTHON})" in run_command(tmp_path).stderr


def test_another_addons_libraries_are_not_used(tmp_path, monkeypatch):
    (rival := tmp_path / "rival").mkdir()
    for library in ("onnxruntime", "pyvips", "numpy", "unshade"):
        (rival / library).mkdir()
        (rival / library / "__init__.py").write_text("raise ImportError('of another add-on')")
    monkeypatch.syspath_prepend(rival)
    result = run_command(tmp_path)
    assert result.returncode == 0, result.stderr


def test_a_click_leaves_nothing_in_the_home_folder(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    WORKER.stop()
    studio.delit(studio.load(studio.save(tmp_path / "photo.png")))
    WORKER.stop()
    assert not list(home.iterdir())


def test_a_python_without_wheels_is_named(bundle, monkeypatch):
    wheel(bundle, "onnxruntime", {}, tags="cp39-cp39-any")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)  # as if pip had not installed one either
    with pytest.raises(UnshadeError, match=f"no libraries for Python 3.{sys.version_info.minor};"):
        process.command_line("__main__")


@pytest.mark.parametrize(("system", "old", "new"), [("darwin", "13.3.1", "13.4"), ("linux", "2.9", "2.28")])
def test_a_system_too_old_for_the_wheels_is_refused(bundle, monkeypatch, system, old, new):
    wheel(bundle, "onnxruntime", {})
    monkeypatch.setattr(sys, "platform", system)
    version = new
    monkeypatch.setattr(platform, "mac_ver", lambda: (version, (), ""))
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", version))
    process.command_line("__main__")
    version = old
    with pytest.raises(UnshadeError, match=f"{new} or later, and this is {old}"):
        process.command_line("__main__")


def test_the_device_is_automatic_without_an_entry_among_the_addons():
    assert preferences.ADDON not in bpy.context.preferences.addons
    assert preferences.device() == "auto"


def test_every_device_can_be_chosen(chosen):
    for name in DEVICES:
        chosen.device = name
        assert preferences.device() == name


def test_a_gpu_runtime_takes_the_place_of_ours_unless_the_cpu_is_chosen(tmp_path, chosen):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('the GPU build')")
    chosen.device, chosen.runtime_folder = "cuda", str(tmp_path)
    assert "the GPU build" in run_command(tmp_path).stderr
    chosen.device = "cpu"
    assert run_command(tmp_path).returncode == 0
