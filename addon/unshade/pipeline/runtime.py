"""Runs the shipped weights with ONNX Runtime, imported on first use: Blender's own process must not load it."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import UnshadeError
from ..imaging.parallel import CORES
from .devices import DEVICES, candidates
from .libraries import onnx_runtime

WEIGHTS = Path(os.environ.get("UNSHADE_MODELS") or Path(__file__).parents[1] / "models")
OLDEST, VERSION = 2, 4  # of the model files that can be run
WITH_MAPS = "with_maps"  # an optional input; if it is false, the result is the log gain alone
OUT_OF_MEMORY = ("Failed to allocate", "bad_alloc", "bad allocation", "out of memory")  # ONNX Runtime has no such type

Network: TypeAlias = Callable[..., list[NDArray[np.float32]]]
"""Takes and returns batches laid out as count × channels × height × width. Any thread may call it."""

_loading = threading.Lock()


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
        files = (folder / f"{name}.onnx", device, CORES), (folder / f"{name}.refiner.onnx", device, 1)
        return cls(
            name,
            lambda *batches: load(*files[0])(*batches),
            lambda *batches: load(*files[1])(*batches, with_maps=with_maps),
            lambda: [load(*file) for file in files],
        )


def int8_path(path: Path) -> Path:
    """Of the copy that `training.quantise` makes, which the CPU runs if it holds the `checksum` of `path`."""
    return path.with_suffix(".int8.onnx")


def checksum(path: Path) -> str:
    from isal.isal_zlib import crc32

    total = 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):  # small, so that it stays in the cache
            total = crc32(block, total)
    return f"{total:08x}"


def load(path: Path, device: str = "auto", threads: int = CORES) -> Network:
    """With "auto", the CPU takes over for good from a device that fails to start or to run."""
    with _loading:
        return _loaded(path, device, threads)


@cache
def _loaded(path: Path, device: str, threads: int) -> Network:
    name = candidates(device)[0]
    if name == "cpu":
        return _on_cpu(path, threads)
    on_cpu, chosen = _loaded(path, "cpu", threads), None  # raises if the fault is the file's

    def run(*batches: NDArray[np.float32], **keywords: bool) -> list[NDArray[np.float32]]:
        nonlocal chosen
        try:
            with _blaming(f"the device {name} failed; check its driver and libraries, or choose cpu"):
                with _loading:
                    chosen = chosen or _opened(path, name, threads)[0]
                return chosen(*batches, **keywords)
        except (UnshadeError, MemoryError):
            if device != "auto":
                raise
        chosen = on_cpu
        return on_cpu(*batches, **keywords)

    return run


def _on_cpu(path: Path, threads: int) -> Network:
    remedy = "check UNSHADE_MODELS" if os.environ.get("UNSHADE_MODELS") else "install Unshade again"
    with _blaming(f"{path}: the model file is missing; {remedy}"):
        source = checksum(path)
    if (copy := int8_path(path)).exists():
        with _blaming(f"{copy}: the model file is damaged; {remedy}"):
            network, metadata = _opened(copy, "cpu", threads)
        if metadata.get("source") == source:  # else the weights were replaced after it was made
            return network
    with _blaming(f"{path}: the model file is damaged; {remedy}"):
        return _opened(path, "cpu", threads)[0]


@contextmanager
def _blaming(cause: str = "") -> Iterator[None]:
    """Raises MemoryError if memory ran out, and otherwise names the cause if there is one."""
    try:
        yield
    except (UnshadeError, MemoryError):
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        if any(words in str(error) for words in OUT_OF_MEMORY):
            raise MemoryError from error
        if cause:
            raise UnshadeError(cause) from error
        raise


@cache
def _share_memory() -> None:
    """One pool for all networks, so that the refiner reuses the pages that the U-Net is done with."""
    onnxruntime = onnx_runtime()
    pool, default = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    with suppress(RuntimeError):  # the calling program has made one already
        onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", pool, 0, default), None)


def _check_version(path: Path, version: int) -> None:
    if not OLDEST <= version <= VERSION:
        advice = "update Unshade" if version > VERSION else "convert it with python -m training.export"
        raise UnshadeError(f"{path}: the model is of version {version}, and {OLDEST} to {VERSION} run; {advice}")


def _opened(path: Path, device: str, threads: int) -> tuple[Network, dict[str, str]]:
    """With its metadata."""
    onnxruntime, provider = onnx_runtime(), DEVICES[device].provider
    onnxruntime.set_default_logger_severity(4)
    if device == "cuda":
        onnxruntime.preload_dlls()  # finds the CUDA and cuDNN that pip or PyTorch installed
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # tiles differ in size, and DirectML forbids it
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other threads need the cores
    _share_memory()
    options.add_session_config_entry("session.use_env_allocators", "1")
    providers = [(provider, DEVICES[device].settings)]
    session = onnxruntime.InferenceSession(path.read_bytes(), options, providers, enable_fallback=False)
    if provider not in session.get_providers():  # a provider that lacks its libraries gives way to the CPU
        raise RuntimeError(f"{provider} was not loaded")
    metadata = session.get_modelmeta().custom_metadata_map
    _check_version(path, int(metadata.get("version", VERSION)))
    names = [entry.name for entry in session.get_inputs()]
    turn = nullcontext() if device == "cpu" else threading.Lock()  # a GPU takes one run at a time

    def run(*batches: NDArray[np.float32], with_maps: bool = True) -> list[NDArray[np.float32]]:
        feed = {entry.name: np.array(with_maps) for entry in session.get_overridable_initializers()}
        with turn, _blaming():
            return session.run(None, feed | dict(zip(names, batches, strict=True)))

    return run, metadata
