"""Starting Unshade's modules in a Python of their own.

ONNX Runtime never loads into Blender: on Windows its libraries clash with Blender's, and a crash would take
unsaved work along.
"""

import json
import platform
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import bpy

from ...errors import UnshadeError
from .. import preferences
from . import launcher

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""For Popen's `creationflags`. Without it, Windows may open a console for the child."""
WHEELS = launcher.PACKAGE / "wheels"  # only the zips have it
LANDMARKS = ("numpy", "onnxruntime")  # of folders where pip may have put libraries that an isolated Python misses
OLDEST_SYSTEMS = {"darwin": ("macOS", "13.4"), "linux": ("glibc", "2.28")}
"""What the bundled ONNX Runtime is built for. Blender installs a wheel without looking."""


def command_line(module: str, *arguments: str) -> list[str]:
    """The command that runs `module`, named relative to the package. -I isolates it from PYTHONPATH, as Blender is."""
    return [sys.executable, "-I", "-X", "utf8", launcher.__file__, json.dumps(_plan()), module, *arguments]


def _plan() -> launcher.Plan:
    own_runtime = [folder] if (folder := preferences.runtime_folder()) else []
    # These come last, because other add-ons put their own copies of our libraries at the front of Blender's path.
    last_resort = [str(entry) for entry in sys.path if any(Path(entry, name).is_dir() for name in LANDMARKS)]
    if not (wheels := _wheels()):
        return launcher.Plan(own_runtime, last_resort, [], "", "")
    _check_system()
    extensions = bpy.utils.user_resource("EXTENSIONS")
    shared = Path(extensions, ".local", "lib", f"python{_python()}", "site-packages")
    return launcher.Plan(own_runtime, last_resort, [str(wheel) for wheel in wheels], str(shared), _private_folder())


def _private_folder() -> str:
    if preferences.ADDON.startswith("bl_ext."):  # Blender deletes this one along with the extension
        return str(bpy.utils.extension_path_user(preferences.ADDON, path="libraries"))
    return str(bpy.utils.user_resource("DATAFILES", path="unshade"))  # the zip was unpacked and imported by hand


def _wheels() -> list[Path]:
    """The bundled wheels for this Python. Without a whole set, the libraries must have been installed with pip."""
    bundled = sorted(WHEELS.glob("*.whl"))
    abis = ("none", "abi3", f"cp{_python().replace('.', '')}")
    fitting = [wheel for wheel in bundled if wheel.name.split("-")[-2] in abis]
    if bundled and _libraries(fitting) == _libraries(bundled):
        return fitting
    if not find_spec("onnxruntime"):
        raise UnshadeError(
            f"this copy of Unshade has no libraries for Python {_python()}; "
            "use a Blender from blender.org, or a zip that was built for this Python"
        )
    return []


def _check_system() -> None:
    if sys.platform not in OLDEST_SYSTEMS:
        return
    name, oldest = OLDEST_SYSTEMS[sys.platform]
    version = platform.mac_ver()[0] if name == "macOS" else platform.libc_ver()[1]
    if version and _numbers(version) < _numbers(oldest):
        raise UnshadeError(f"Unshade needs {name} {oldest} or later, and this is {version}; update the system")


def _libraries(wheels: list[Path]) -> set[str]:
    return {wheel.name.split("-")[0] for wheel in wheels}


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _python() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"
