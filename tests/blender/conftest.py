import atexit
import os
import sys
import tempfile

import bpy
import pytest
import unshade


def pytest_sessionfinish(exitstatus):
    """The bpy 4.2 wheel crashes at exit once any add-on's operator was registered, which would hide the verdict."""
    if bpy.app.version < (4, 3):
        atexit.register(os._exit, exitstatus)
        atexit.register(sys.stdout.flush)


@pytest.fixture(autouse=True, scope="module")
def addon():
    """On for a whole module, so that its tests share the warm worker as a user's clicks do."""
    unshade.register()
    yield
    unshade.unregister()


@pytest.fixture(autouse=True)
def blender(tmp_path_factory, monkeypatch):
    """An empty scene. Whatever happens in a test, the add-on must leave no temporary file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert not list(scratch.glob("unshade-*"))
