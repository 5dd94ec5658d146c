"""Make the 8-bit copies of an exported model, which a CPU runs: python -m training.quantise MODEL.onnx --data DIR ...

They are calibrated on batches of the preset that has the network's name.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from unshade.pipeline.libraries import onnx_runtime
from unshade.pipeline.runtime import checksum, int8_path

from datagen.commands import plain_errors

from . import config as presets
from .deployment import int8_graph, tracing
from .deployment.calibration import calibrate
from .networks.surface import SurfaceNet
from .weights import WeightsError, part_path, write_atomically

BATCHES = 8
SETTINGS = (f"round={BATCHES}", "batch=16", "crop=192")


def quantise(model: Path, data: list[Path], settings: Sequence[str] = ()) -> None:
    name, network = tracing.load_for_export(model)
    if not isinstance(network, SurfaceNet):
        raise WeightsError(f"{model} holds a {name} network; only surface and scene are quantised")
    config = presets.load(name, [*SETTINGS, *settings])
    batch, parts = network.batches(config, data, torch.device("cpu")), network.parts()
    layers = calibrate(parts, lambda: [network.predict(batch(number)) for number in range(config.round)])
    network.refiner.stops_at_coefficients = True
    for suffix, part in parts.items():
        graph = _optimised(
            tracing.traced(part), graph_optimization_level=onnx_runtime().GraphOptimizationLevel.ORT_ENABLE_BASIC
        )
        int8_graph.rewrite(graph.graph, layers[suffix])
        path = part_path(model, suffix)
        write_atomically(int8_path(path), tracing.serialised(_optimised(graph), part, name, source=checksum(path)))


def _optimised(model: onnx.ModelProto, **settings: Any) -> onnx.ModelProto:
    """Ahead of time, but for the one step that depends on the CPU's vector width."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "model.onnx"))
        tracing.session(model.SerializeToString(), ("NchwcTransformer",), optimized_model_filepath=path, **settings)
        model = onnx.load(path)
    for entry in [entry for entry in model.opset_import if entry.domain not in ("", "com.microsoft")]:
        model.opset_import.remove(entry)  # an older ONNX Runtime would refuse their versions, although none is used
    return model


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--data", type=Path, nargs="*", default=[], help="rendered datasets")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="override the preset")
    args = parser.parse_args()
    quantise(args.model, args.data, args.set)
    print(f"wrote {int8_path(args.model)}")


if __name__ == "__main__":
    main()
