"""The one place where ONNX Runtime is imported, so that it never starts with its telemetry on."""

import ctypes
import os
import sys
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from ..errors import UnshadeError

VISUAL_CPP = ("vcruntime140_1.dll", "msvcp140.dll", "msvcp140_1.dll")  # each links against the one before


@cache
def onnx_runtime() -> ModuleType:
    """The `onnxruntime` module, imported on first use: Blender's own process must not load it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else the import alone stores a device ID and queues an event
    try:
        load_visual_cpp()
        import onnxruntime  # noqa: TID251
    except (ImportError, OSError) as error:
        remedy = "install Unshade again"
        if sys.platform == "win32" and not isinstance(error, ModuleNotFoundError):
            remedy = "install the latest Microsoft Visual C++ Redistributable (x64), or else Unshade again"
        cause = " ".join(str(error).split()).rstrip(".")
        raise UnshadeError(f"ONNX Runtime did not load ({cause}); {remedy}") from error
    # The variable comes too late if the calling program imported it first, and Windows's event tracing ignores it.
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def load_visual_cpp() -> None:
    """On Windows, load the msvc-runtime wheel's C++ library, which ONNX Runtime and LibRaw then link against.

    The system's may be absent or old (14.29 crashes ONNX Runtime), and Blender's is private to blender.exe.
    """
    if sys.platform == "win32":
        from importlib.metadata import PackageNotFoundError, distribution

        with suppress(PackageNotFoundError):
            wheel = distribution("msvc-runtime")
            listed = {file.name: file for file in wheel.files or ()}
            for name in VISUAL_CPP:  # `pip install --target` puts them at the top, whatever it lists
                places = (str(wheel.locate_file(file)) for file in (listed.get(name, name), name))
                if path := next((place for place in places if Path(place).exists()), None):
                    ctypes.CDLL(path)
            warnings.filterwarnings("ignore", "Please install the 2019 Visual C")  # it looks in System32 alone
