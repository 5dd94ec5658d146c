"""A part of a network as an ONNX graph."""

import warnings
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor
from unshade.models import MODELS
from unshade.pipeline.libraries import onnx_runtime
from unshade.pipeline.runtime import WITH_MAPS

from ..networks.base import Network, Part
from ..networks.refiner import Refiner
from ..networks.surface import SurfaceNet
from ..weights import STEP, VERSION, load_network

LARGE = 30_000  # a kernel of more values is stored in 8 bits, and all else in 16; all are computed with in 32


def load_for_export(path: Path) -> tuple[str, Network]:
    name, network = load_network(path)
    if isinstance(network, SurfaceNet):
        network.refiner.suppresses_stipple = "normal" in MODELS[name].maps
    return name, network.eval()


def serialised(model: onnx.ModelProto, part: Part, network: str, **metadata: str) -> bytes:
    if isinstance(part, Refiner):
        _make_maps_optional(model.graph)
    onnx.helper.set_model_props(model, {"network": network, "version": str(VERSION)} | metadata)
    return model.SerializeToString()


def session(content: bytes, disabled: tuple[str, ...] = (), **settings: Any) -> Any:
    """On the CPU. The keywords are ONNX Runtime's session options."""
    library = onnx_runtime()
    options = library.SessionOptions()
    for name, value in (settings | {"log_severity_level": 3}).items():  # it warns of an input that has a default
        setattr(options, name, value)
    return library.InferenceSession(content, options, ["CPUExecutionProvider"], disabled_optimizers=disabled)


def example(part: Part, height: int, width: int) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    shapes = ((1, count, height // by, width // by) if by else (1, count) for count, by in part.INPUTS.values())
    return [rng.random(shape, np.float32) for shape in shapes]


def traced(part: Part) -> onnx.ModelProto:
    """The part's graph. Its own weights are rounded to what the file holds."""
    outputs = ["coefficients", "fine"] if isinstance(part, Refiner) and part.stops_at_coefficients else [*part.OUTPUTS]
    stored: dict[str, Tensor] = {}
    for name, value in part.state_dict().items():
        stored |= _rounded(name, value)
        value.copy_(stored[name] * stored.get(name + STEP, 1))
    axes = {key: {0: "count"} for key in [*part.INPUTS, *outputs]}
    for key in (key for key, (_, by) in part.INPUTS.items() if by):
        axes[key] |= {2: f"{key}_height", 3: f"{key}_width"}
    names: dict[str, Any] = {"input_names": list(part.INPUTS), "output_names": outputs, "dynamic_axes": axes}
    file, inputs = BytesIO(), tuple(map(torch.from_numpy, example(part, 64, 64)))
    with warnings.catch_warnings(action="ignore"):  # that the tracing exporter is deprecated; it needs no more packages
        torch.onnx.export(part, inputs, file, dynamo=False, do_constant_folding=False, **names)  # type: ignore[arg-type]
    model = onnx.load_from_string(file.getvalue())
    _store_weights(model.graph, stored)
    return model


def _rounded(name: str, value: Tensor) -> dict[str, Tensor]:
    if value.numel() <= LARGE:
        return {name: value.half() if value.is_floating_point() else value.clone()}
    step = value.abs().amax(tuple(range(1, value.ndim)), keepdim=True).clamp(min=1e-12) / 127
    return {name: (value / step).round().to(torch.int8), name + STEP: step}


def _store_weights(graph: onnx.GraphProto, stored: dict[str, Tensor]) -> None:
    """Keep every parameter under its own name, so that training can go on from the file."""
    # The exporter stores equal parameters once and copies them with Identity nodes.
    nodes = [node for node in graph.node if node.output[0] not in stored]
    for node in nodes:
        node.input[:] = [f"{name}:float" if name in stored else name for name in node.input]
    restoring = []
    for name in (name for name in stored if not name.endswith(STEP)):
        cast = f"{name}:steps" if name + STEP in stored else f"{name}:float"
        restoring.append(onnx.helper.make_node("Cast", [name], [cast], to=onnx.TensorProto.FLOAT))
        if name + STEP in stored:
            restoring.append(onnx.helper.make_node("Mul", [cast, name + STEP], [f"{name}:float"]))
    constants = [entry for entry in graph.initializer if entry.name not in stored]
    constants += [onnx.numpy_helper.from_array(value.numpy(), name) for name, value in stored.items()]
    for output in graph.output:  # tracing fixes their sides to the example's
        for number, side in enumerate(output.type.tensor_type.shape.dim[2:]):
            side.dim_param = f"{output.name}_{number}"
    graph.CopyFrom(onnx.helper.make_graph(restoring + nodes, graph.name, graph.input, graph.output, constants))


def needed_for(outputs: Iterable[str], nodes: Sequence[onnx.NodeProto]) -> set[str]:
    """The names of the outputs, and of all that they are computed from."""
    needed = set(outputs)
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
    return needed


def _make_maps_optional(graph: onnx.GraphProto) -> None:
    """Add an input, true by default, that can stop after the log gain. Without it, every node would always run."""
    make, (result, *others) = onnx.helper, graph.output
    (joining,) = (node for node in graph.node if result.name in node.output)
    log_gain, joining.output[0] = joining.input[0], "log_gain_and_maps"
    needed = needed_for([log_gain, *(other.name for other in others)], graph.node)
    # The weights stay outside, where they are restored once.
    needed.update(name for node in graph.node for name in node.output if name.endswith((":float", ":steps")))
    always, for_maps = ([n for n in graph.node if bool(needed.intersection(n.output)) == kept] for kept in (1, 0))
    branches: dict[str, Any] = {
        branch: make.make_graph(nodes, branch, [], [make.make_empty_tensor_value_info(nodes[-1].output[0])])
        for branch, nodes in (
            ("then_branch", for_maps),
            ("else_branch", [make.make_node("Identity", [log_gain], ["log_gain"])]),
        )
    }
    result.type.tensor_type.shape.dim[1].dim_param = "planes"
    nodes = [*always, make.make_node("If", [WITH_MAPS], [result.name], **branches)]
    inputs = [*graph.input, make.make_tensor_value_info(WITH_MAPS, onnx.TensorProto.BOOL, [])]
    constants = [*graph.initializer, onnx.numpy_helper.from_array(np.array(True), WITH_MAPS)]
    graph.CopyFrom(make.make_graph(nodes, graph.name, inputs, graph.output, constants))
