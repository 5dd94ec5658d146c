"""Export a checkpoint to ONNX: python -m training.export CHECKPOINT MODEL.onnx"""

import argparse
import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch

from .networks import Delighter
from .reporting import plain_errors
from .weights import VERSION, WeightsError, load_network, write_atomically

TOLERANCE = 1e-3


def export(source: Path, target: Path) -> float:
    """Write the model if ONNX Runtime agrees with PyTorch, and return their largest difference."""
    name, network = load_network(source)
    network.half().float().eval()  # weights are stored in half precision, and computed with in single
    inputs = list(network.INPUTS)
    axes = {key: {0: "count", 2: f"{key}_height", 3: f"{key}_width"} for key in [*inputs, "result"]}
    file = BytesIO()
    example = tuple(map(torch.from_numpy, _example(network, 64, 64)))
    names: dict[str, Any] = {"input_names": inputs, "output_names": ["result"], "dynamic_axes": axes}
    with warnings.catch_warnings(action="ignore"):  # that the tracing exporter is deprecated; it needs no more packages
        torch.onnx.export(network, example, file, dynamo=False, **names)  # type: ignore[arg-type]
    model = onnx.load_from_string(file.getvalue())
    _store_weights(model, network)
    onnx.helper.set_model_props(model, {"network": name, "version": str(VERSION)})
    content = model.SerializeToString()

    check = _example(network, 96, 160)
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    difference = float(np.abs(session.run(None, dict(zip(inputs, check, strict=True)))[0] - network.run(*check)).max())
    if not difference < TOLERANCE:
        raise WeightsError(f"{source}: ONNX Runtime differs from PyTorch by {difference:.2g}; nothing was written")
    write_atomically(target, content)
    return difference


def _example(network: Delighter, height: int, width: int) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [rng.random((1, count, height // by, width // by), np.float32) for count, by in network.INPUTS.values()]


def _store_weights(model: onnx.ModelProto, network: Delighter) -> None:
    """Keep every parameter under its own name, in half precision, so that training can go on from the file."""
    state, graph = network.state_dict(), model.graph
    # The exporter stores equal parameters once and copies them with Identity nodes.
    nodes = [node for node in graph.node if node.output[0] not in state]
    constants = [entry for entry in graph.initializer if entry.name not in state]
    for node in nodes:
        node.input[:] = [f"{name}:float" if name in state else name for name in node.input]
    casts = [onnx.helper.make_node("Cast", [name], [f"{name}:float"], to=onnx.TensorProto.FLOAT) for name in state]
    halves = [onnx.numpy_helper.from_array(value.half().numpy(), name) for name, value in state.items()]
    graph.CopyFrom(onnx.helper.make_graph(casts + nodes, graph.name, graph.input, graph.output, constants + halves))


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    print(f"wrote {args.model}; ONNX Runtime is within {export(args.checkpoint, args.model):.1e} of PyTorch")


if __name__ == "__main__":
    main()
