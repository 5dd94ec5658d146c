"""Where the networks can run."""

from dataclasses import dataclass, field

from ..errors import UnshadeError
from .libraries import onnx_runtime


@dataclass(frozen=True)
class Device:
    provider: str
    package: str
    settings: dict[str, str] = field(default_factory=dict)
    is_tested: bool = False
    """Its results have been compared with the CPU's. "auto" takes no other."""


DEVICES = {  # best first
    "cuda": Device(
        "CUDAExecutionProvider", "onnxruntime-gpu", {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
    ),
    "directml": Device("DmlExecutionProvider", "onnxruntime-directml"),
    "coreml": Device("CoreMLExecutionProvider", "onnxruntime on macOS", {"ModelFormat": "MLProgram"}),
    "cpu": Device("CPUExecutionProvider", "onnxruntime", is_tested=True),
}


def candidates(device: str) -> list[str]:
    """The installed devices that `device` allows, best first."""
    if device != "auto" and device not in DEVICES:
        raise ValueError(f"there is no device {device!r}; choose from auto, {', '.join(DEVICES)}")
    providers = onnx_runtime().get_available_providers()
    if device == "auto":
        return [name for name, entry in DEVICES.items() if entry.is_tested and entry.provider in providers]
    if DEVICES[device].provider not in providers:
        package = DEVICES[device].package
        raise UnshadeError(f"the device {device} is missing: it needs {package}; install that, or choose cpu")
    return [device]
