"""Runs the shipped weights with ONNX Runtime."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from .errors import UnshadeError

MODELS = Path(__file__).parent / "models"

Network: TypeAlias = Callable[..., list[NDArray[np.float32]]]
"""Takes and returns batches laid out as count × channels × height × width."""


@cache
def load(path: Path) -> Network:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # numpy needs the cores between tiles
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise UnshadeError(f"{path}: the model file is missing or damaged; install Unshade again") from error
    names = [entry.name for entry in session.get_inputs()]
    return lambda *batches: session.run(None, dict(zip(names, batches, strict=True)))
