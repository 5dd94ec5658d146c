"""Rewrites a traced graph for the CPU: convolutions in 8 bits, and quicker forms of three slow operators.

The sums between residual blocks stay in floats, so that rounding errors do not pile up along them. 8-bit convolutions
run with their channels last. Each node here is wrapped in transposes, which ONNX Runtime then cancels.
"""

from collections import Counter
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from .calibration import Layer
from .tracing import needed_for

Scale = tuple[np.float32, np.uint8]
"""The step between two bytes, and the byte that stands for 0."""


def rewrite(graph: onnx.GraphProto, layers: dict[str, Layer]) -> None:
    """The graph's weights are floats, and its constants are folded."""
    rewriter = _Rewriter(graph, layers)
    for node in graph.node:
        getattr(rewriter, f"on_{node.op_type.lower()}", rewriter.nodes.append)(node)
    needed = needed_for((output.name for output in graph.output), rewriter.nodes)
    nodes = [node for node in rewriter.nodes if needed.intersection(node.output)]
    constants = [numpy_helper.from_array(value, name) for name, value in rewriter.constants.items() if name in needed]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, constants))


def _scale(low: float, high: float) -> Scale:
    step = max(high - min(low, 0), 1e-6) / 255
    return np.float32(step), np.uint8(min(round(-min(low, 0) / step), 255))


class _Rewriter:
    """Has a method for each operator that it changes."""

    def __init__(self, graph: onnx.GraphProto, layers: dict[str, Layer]) -> None:
        self.layers, self.nodes, self._numbers = layers, list[NodeProto](), count()
        self.constants = {entry.name: numpy_helper.to_array(entry) for entry in graph.initializer}
        self.makers = {name: node for node in graph.node for name in node.output}
        self.uses = Counter(name for node in graph.node for name in node.input)
        self.rectified = {
            n.input[0]: n.output[0] for n in graph.node if n.op_type == "Relu" and self.uses[n.input[0]] == 1
        }
        self.in_bytes: dict[str, tuple[str, Scale]] = {}
        self.features: set[str] = set()  # what the 8-bit convolutions have made

    def add(self, kind: str, *inputs: Any, into: str = "", **attributes: Any) -> str:
        """An input is a name, or a constant."""
        names = [each if isinstance(each, str) else f"#{next(self._numbers)}" for each in inputs]
        self.constants |= {n: np.asarray(v) for n, v in zip(names, inputs, strict=True) if not isinstance(v, str)}
        self.nodes.append(helper.make_node(kind, names, [into or f"#{next(self._numbers)}"], **attributes))
        return self.nodes[-1].output[0]

    def channels_last(self, name: str) -> str:
        return self.add("Transpose", name, perm=[0, 2, 3, 1])

    def channels_first(self, name: str, into: str) -> None:
        self.add("Transpose", name, perm=[0, 3, 1, 2], into=into)

    def on_conv(self, node: NodeProto) -> None:
        if len(node.input) < 3:  # a fixed filter
            return self.nodes.append(node)
        (source, kernel, bias), (result,) = node.input, node.output
        if not (layer := self.layers.get(kernel.removesuffix(".weight:float"))):
            if self.constants[kernel].shape[2:] != (1, 1):
                return self.nodes.append(node)
            product = self.add("MatMul", self.channels_last(source), self.constants[kernel][..., 0, 0].T)
            return self.channels_first(self.add("Add", product, bias), result)
        if source not in self.in_bytes:
            scale, maker = _scale(*layer.inputs), self.makers[source]
            floats = maker.input[0] if maker.op_type == "Relu" else source  # bytes from 0 need no ReLU
            self.in_bytes[source] = self.add("QuantizeLinear", floats, *scale), scale
        (pixels, before), (low, high) = self.in_bytes[source], layer.outputs
        after = _scale(0 if result in self.rectified else low, high)
        offsets = np.rint(layer.bias / (before[0] * layer.steps)).clip(-(2**30), 2**30).astype(np.int32)
        made = self.add("QLinearConv", pixels, *before, layer.integers, layer.steps, np.int8(0), *after, offsets)
        self.nodes[-1].attribute.extend(node.attribute)
        self.add("DequantizeLinear", made, *after, into=result)
        self.features.add(result)
        if result in self.rectified:
            self.in_bytes[self.rectified[result]] = made, after
        return None

    def on_resize(self, node: NodeProto) -> None:
        if node.input[0] not in self.features:
            return self.nodes.append(node)
        made = self.add("Resize", self.channels_last(node.input[0]), "", self.constants[node.input[2]][[0, 2, 3, 1]])
        self.nodes[-1].attribute.extend(node.attribute)
        return self.channels_first(made, node.output[0])

    def on_reducemean(self, node: NodeProto) -> None:
        """Every mean over channels is over red, green and blue."""
        if self.constants[node.input[1]].tolist() != [1]:
            return self.nodes.append(node)
        mean = self.add("MatMul", np.full((1, 3), 1 / 3, np.float32), self.add("Reshape", node.input[0], [0, 3, -1]))
        shape = self.add("Concat", [0, 1], self.add("Shape", node.input[0], start=2), axis=0)
        self.add("Reshape", mean, shape, into=node.output[0])
        return None

    def on_averagepool(self, node: NodeProto) -> None:
        """The rows first, as one matrix product."""
        side = helper.get_node_attr_value(node, "kernel_shape")[0]
        if helper.get_node_attr_value(node, "strides")[0] != side:
            return self.nodes.append(node)
        width = self.add("Shape", node.input[0], start=3)
        rows = self.add("Reshape", node.input[0], self.add("Concat", [0, 0, -1, side], width, axis=0))
        mean = self.add("MatMul", np.full((1, side), 1 / side, np.float32), rows)
        squeezed = self.add("Squeeze", mean, [3])
        self.add("AveragePool", squeezed, kernel_shape=[1, side], strides=[1, side], into=node.output[0])
        return None
