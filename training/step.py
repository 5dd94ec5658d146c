"""One step of training. It reads only tensors that stay in place and never waits for the device, so a GPU can
record it once as a CUDA graph and replay that."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, distributed, nn

from . import optimiser
from .config import Config
from .networks.base import Network

EAGER_STEPS = 3  # before a graph is recorded: they choose cuDNN's kernels and give the optimisers their state


class Objective(nn.Module):
    """Makes the loss a forward pass, which is what DistributedDataParallel and torch.compile can follow."""

    def __init__(self, network: Network, config: Config) -> None:
        super().__init__()
        self.network, self.config = network, config

    def forward(self, batch: Any) -> Tensor:
        return self.network.loss(batch, self.config)


class Step:
    def __init__(self, network: Network, config: Config, first_batch: Any, saved: dict[str, Any] | None = None) -> None:
        """`network` holds the weights that a run gives. Where they are averaged, a copy is what is trained."""
        self.config, self.device = config, next(network.parameters()).device
        self.result, self.trained = network, deepcopy(network) if config.ema_decay else network
        self.optimisers = optimiser.build(self.trained, config)
        if saved:
            self.trained.load_state_dict(saved.get("trained", saved["network"]))
            for one, stored in zip(self.optimisers, saved["optimisers"], strict=False):
                one.load_state_dict(stored)
        self.averages, self.weights = (
            [value for value in each.state_dict().values() if value.is_floating_point()]
            for each in (self.result, self.trained)
        )

        on_gpu = self.device.type == "cuda"
        self.uses_graph = config.cuda_graph and on_gpu and not distributed.is_initialized()
        self.graph: torch.cuda.CUDAGraph | None = None
        self.steps = 0
        groups = [group for one in self.optimisers for group in one.param_groups]
        self.peaks = torch.tensor([group["peak"] for group in groups], device=self.device)
        self.rates, self.loss = torch.zeros_like(self.peaks), self.peaks.new_zeros(())
        for group, rate in zip(groups, self.rates, strict=True):
            group.update(lr=rate, capturable=self.uses_graph)
        self.batch = type(first_batch)(*(part.clone(memory_format=torch.contiguous_format) for part in first_batch))

        self.half = torch.autocast(self.device.type, torch.bfloat16, on_gpu or config.bfloat16, cache_enabled=False)
        self.objective: nn.Module = Objective(self.trained, config)
        if distributed.is_initialized():
            self.objective = nn.parallel.DistributedDataParallel(self.objective)
        if config.compile:
            self.objective.compile(dynamic=False)
            self._gradients()  # so that compiling is over before the run's clock starts

    def __call__(self, batch: Any, rate: float) -> Tensor:
        """Learn from the batch at a share of the peak rates, and return its loss."""
        for fixed, part in zip(self.batch, batch, strict=True):
            fixed.copy_(part)
        torch.mul(self.peaks, rate, out=self.rates)
        if self.uses_graph:
            self._update_by_graph()
        else:
            self._update()
        self.steps += 1
        return self.loss.clone()

    def state_dict(self) -> dict[str, Any]:
        state = {"network": self.result.state_dict(), "optimisers": [one.state_dict() for one in self.optimisers]}
        return state | ({"trained": self.trained.state_dict()} if self.config.ema_decay else {})

    def _gradients(self) -> None:
        self.objective.zero_grad()
        with self.half:
            loss = self.objective(self.batch)
        loss.backward()
        self.loss.copy_(loss.detach())

    def _update(self) -> None:
        self._gradients()
        for parameter in self.trained.parameters():
            if parameter.grad is not None:  # no one reads the loss in time to skip a bad batch
                parameter.grad.nan_to_num_(0, 0, 0)
        nn.utils.clip_grad_norm_(self.trained.parameters(), 1)
        for one in self.optimisers:
            one.step()
        if self.config.ema_decay:
            torch._foreach_lerp_(self.averages, self.weights, 1 - self.config.ema_decay)

    def _update_by_graph(self) -> None:
        if self.steps < EAGER_STEPS:  # on a stream of their own, as recording requires
            main, side = torch.cuda.current_stream(), torch.cuda.Stream()
            side.wait_stream(main)
            with torch.cuda.stream(side):
                self._update()
            main.wait_stream(side)
            return
        if self.graph is None:  # recording runs nothing
            self.graph = torch.cuda.CUDAGraph()
            self.objective.zero_grad()
            with torch.cuda.graph(self.graph):
                self._update()
        self.graph.replay()
