"""Runs the shipped weights with ONNX Runtime, imported on first use: Blender's own process must not load it."""

import os
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import UnshadeError
from ..imaging.parallel import CORES

WEIGHTS = Path(os.environ.get("UNSHADE_MODELS") or Path(__file__).parents[1] / "models")
DEVICES: dict[str, tuple[str, dict[str, str], str]] = {  # the provider, its options and its package, best first
    "cuda": ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}, "onnxruntime-gpu"),
    "directml": ("DmlExecutionProvider", {}, "onnxruntime-directml"),
    "coreml": ("CoreMLExecutionProvider", {"ModelFormat": "MLProgram"}, "onnxruntime on macOS"),
    "cpu": ("CPUExecutionProvider", {}, "onnxruntime"),
}
OLDEST, VERSION = 2, 4  # of the model files that can be run
WITH_MAPS = "with_maps"  # a refiner's optional input; if it is false, the result is the log gain alone

Network: TypeAlias = Callable[..., list[NDArray[np.float32]]]
"""Takes and returns batches laid out as count × channels × height × width. Any thread may call it."""


@dataclass(frozen=True)
class Model:
    name: str
    unet: Network
    refiner: Network
    preload: Callable[[], object] = tuple
    """Loads the files ahead of their first run."""

    @classmethod
    def stored(cls, name: str, device: str = "auto", folder: Path = WEIGHTS, with_maps: bool = True) -> "Model":
        """Each file is loaded when it is first run. The refiner takes one core, since its tiles run side by side."""
        lock = threading.Lock()

        def opened(suffix: str, threads: int) -> Network:
            with lock:
                return load(folder / f"{name}{suffix}.onnx", device, threads)

        def part(suffix: str, threads: int, with_maps: bool) -> Network:
            return lambda *batches: opened(suffix, threads)(*batches, with_maps=with_maps)

        return cls(
            name,
            part("", CORES, True),
            part(".refiner", 1, with_maps),
            lambda: (opened("", CORES), opened(".refiner", 1)),
        )


def candidates(device: str) -> list[str]:
    """The installed devices that `device` allows, best first."""
    import onnxruntime

    if device != "auto" and device not in DEVICES:
        raise ValueError(f"there is no device {device!r}; choose from auto, {', '.join(DEVICES)}")
    installed = [name for name, entry in DEVICES.items() if entry[0] in onnxruntime.get_available_providers()]
    if device != "auto" and device not in installed:
        raise UnshadeError(
            f"the device {device} is missing: it needs {DEVICES[device][2]}; install that, or choose cpu"
        )
    return installed if device == "auto" else [device]


@cache
def load(path: Path, device: str = "auto", threads: int = CORES) -> Network:
    for name in candidates(device):
        try:
            return _opened(path, name, threads)
        except UnshadeError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            failure = error
    if name == "cpu":
        raise UnshadeError(f"{path}: the model file is missing or damaged; install Unshade again") from failure
    load(path, "cpu", threads)  # raises if the fault is the file's
    raise UnshadeError(f"the device {name} did not start; check its driver and libraries, or choose cpu") from failure


@cache
def _share_memory() -> None:
    """One pool for all networks, so that the refiner reuses the pages that the U-Net is done with."""
    import onnxruntime

    pool, default = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    with suppress(RuntimeError):  # the calling program has made one already
        onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", pool, 0, default), None)


def _check_version(path: Path, version: int) -> None:
    if not OLDEST <= version <= VERSION:
        advice = "update Unshade" if version > VERSION else "convert it with python -m training.export"
        raise UnshadeError(f"{path}: the model is of version {version}, and {OLDEST} to {VERSION} run; {advice}")


def _opened(path: Path, device: str, threads: int) -> Network:
    import onnxruntime

    provider, settings, _ = DEVICES[device]
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # tiles differ in size, and DirectML forbids it
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other threads need the cores
    _share_memory()
    options.add_session_config_entry("session.use_env_allocators", "1")
    session = onnxruntime.InferenceSession(path.read_bytes(), options, [(provider, settings)], enable_fallback=False)
    if provider not in session.get_providers():  # a provider that lacks its libraries gives way to the CPU
        raise RuntimeError(f"{provider} was not loaded")
    _check_version(path, int(session.get_modelmeta().custom_metadata_map.get("version", VERSION)))
    names = [entry.name for entry in session.get_inputs()]
    turn = nullcontext() if device == "cpu" else threading.Lock()  # a GPU takes one run at a time

    def run(*batches: NDArray[np.float32], with_maps: bool = True) -> list[NDArray[np.float32]]:
        feed = {entry.name: np.array(with_maps) for entry in session.get_overridable_initializers()}
        with turn:
            return session.run(None, feed | dict(zip(names, batches, strict=True)))

    return run
