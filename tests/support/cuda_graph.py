"""A CUDA graph's rules on the CPU: the same operations run again on the same memory, and no Python does."""

from contextlib import nullcontext
from types import SimpleNamespace

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class Graph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls, self.replays = [], 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*operation.tags}
        assert not waits, f"{operation} would wait for the GPU"
        result = operation(*args, **(kwargs or {}))
        if operation.namespace == "aten" and not operation.is_view and torch.Tag.inplace_view not in operation.tags:
            self.calls.append((operation, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        self.replays += 1
        if self.replays == 1:  # here, recording has run them
            return
        for operation, args, kwargs, result in self.calls:
            for kept, new in zip(tree_leaves(result), tree_leaves(operation(*args, **kwargs)), strict=True):
                if kept is not new:
                    kept.data.copy_(new)


def emulate(monkeypatch):
    stream = SimpleNamespace(wait_stream=lambda other: None)
    replaced = {"CUDAGraph": Graph, "graph": lambda graph: graph, "stream": nullcontext}
    for name, value in (replaced | dict.fromkeys(["Stream", "current_stream"], lambda: stream)).items():
        monkeypatch.setattr(torch.cuda, name, value)
