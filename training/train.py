"""The training loop: python -m training.train PRESET --data DIR ... --out RUN

The same command resumes a run that was stopped. Under torchrun, each process takes its own batches.
"""

import argparse
import math
import os
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from datagen.commands import plain_errors

from . import config as presets
from . import optimiser, weights
from .config import Config
from .devices import best_device
from .networks.base import Network, Report
from .registry import NETWORKS

GPU_STEPS = 10


class Objective(nn.Module):
    """Makes the loss a forward pass, which is what DistributedDataParallel can follow."""

    def __init__(self, network: Network, config: Config) -> None:
        super().__init__()
        self.network, self.config = network, config

    def forward(self, batch: Any) -> Tensor:
        return self.network.loss(batch, self.config)


def train(config: Config, data: list[Path], out: Path, init: Path | None = None) -> None:
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = best_device()
    on_gpu = device.type == "cuda"
    torch.manual_seed(config.seed)
    torch.backends.cudnn.benchmark = True

    saved = _resumed(out / "last.pt", config)
    network = _starting_network(config, out / "last.pt" if saved else init)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    validate, batch = network.validator(config, data, device), network.batches(config, data, device)
    optimisers = optimiser.build(network, config)
    state = {"step": 0, "pairs": 0, "seconds": 0.0, "best": float("inf")}
    if saved:
        state = saved["state"]
        for one, stored in zip(optimisers, saved["optimisers"], strict=False):
            one.load_state_dict(stored)
    objective: nn.Module = Objective(network, config)
    if processes > 1:
        if on_gpu:
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if on_gpu else "gloo")
        objective = nn.parallel.DistributedDataParallel(objective)
    half = torch.autocast(device.type, torch.bfloat16, enabled=on_gpu or config.bfloat16)
    if config.compile:
        objective.compile()

    def progress() -> float:
        return min(1, max(state["step"] / config.steps, state["seconds"] / 60 / (config.minutes or float("inf"))))

    def save(name: str) -> None:
        content = {"config": config.model_dump(), "state": state, "network": network.state_dict()}
        weights.save_checkpoint(out / name, content | {"optimisers": [one.state_dict() for one in optimisers]})

    log = SummaryWriter(out, purge_step=int(state["step"]) + 1) if rank == 0 else None
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(total=1, initial=progress(), bar_format=layout, disable=log is None)
    while progress() < 1:
        # Reading a loss waits for the GPU, so the books are kept a few steps at a time there.
        started, first, losses = time.monotonic(), int(state["step"]), []
        stops = [every - first % every for every in (config.validate_every, config.save_every)]
        for step in range(first, first + min(GPU_STEPS if on_gpu else 1, config.steps - first, *stops)):
            optimiser.schedule(optimisers, step, progress(), config)
            losses.append(_step(objective, batch(int(state["pairs"]) // config.batch + rank), optimisers, half))
            state["pairs"] += config.batch * processes

        # The schedule may run on the clock, so every process must count the same seconds.
        shared = torch.tensor([torch.stack(losses).mean().item(), time.monotonic() - started], device=device)
        if processes > 1:
            distributed.all_reduce(shared)
        mean_loss, seconds = (shared / processes).tolist()
        if not math.isfinite(mean_loss):
            raise weights.WeightsError(f"the loss is {mean_loss} after step {first}; lower the learning rates")
        state["step"] += len(losses)
        state["seconds"] += seconds
        if log is None:
            continue
        log.add_scalar("loss", mean_loss, state["step"])
        bar.set_postfix(step=state["step"], loss=f"{mean_loss:.4f}", refresh=False)
        bar.update(progress() - bar.n)
        if state["step"] % config.validate_every == 0 or progress() == 1:
            network.eval()
            score = _logged(validate(), log, int(state["step"]))
            network.train()
            if score < state["best"]:
                state["best"] = score
                save("best.pt")
        if state["step"] % config.save_every == 0 or progress() == 1:
            save("last.pt")
    bar.close()
    if log:
        log.close()
    if processes > 1:
        # Gloo's threads need the GIL to let go of the last tensors, and can deadlock if the group ends before that.
        distributed.barrier()
        distributed.destroy_process_group()


def _step(objective: nn.Module, batch: Any, optimisers: list[torch.optim.Optimizer], half: torch.autocast) -> Tensor:
    with half:
        loss = objective(batch)
    objective.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(objective.parameters(), 1)
    for one in optimisers:
        one.step()
    return loss.detach()


def _resumed(path: Path, config: Config) -> dict[str, Any] | None:
    if not path.exists():
        return None
    saved = weights.read_checkpoint(path)
    before = presets.parse(saved["config"])
    if changed := [key for key, value in config if key not in ("workers", "compile") and getattr(before, key) != value]:
        raise weights.WeightsError(f"{path} was trained with other {', '.join(changed)}; use a new --out and --init")
    return saved


def _starting_network(config: Config, source: Path | None) -> Network:
    if source is None:
        network = NETWORKS[config.network]()
        network.initialise()
        return network
    name, network = weights.load_network(source)
    if (name, config.network) == ("surface", "scene"):
        scene = NETWORKS["scene"]()
        scene.load_state_dict(network.state_dict(), strict=False)
        return scene
    if name != config.network:
        raise weights.WeightsError(f"{source} holds a {name} network, but the preset trains {config.network}")
    return network


def _logged(report: Report, log: SummaryWriter, step: int) -> float:
    for kind, error in report.errors.items():
        log.add_scalar(f"validation/{kind}", error, step)
    log.add_image("validation", report.pictures, step, dataformats="HWC")
    tqdm.write(f"step {step}: " + "  ".join(f"{kind} {error:.4f}" for kind, error in report.errors.items()))
    return report.errors["overall"]


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", help="a name in training/presets, or a YAML file")
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="rendered datasets")
    parser.add_argument("--out", type=Path, required=True, help="the folder for checkpoints and TensorBoard logs")
    parser.add_argument("--init", type=Path, help="start from this checkpoint or ONNX model")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="override the preset")
    args = parser.parse_args()
    train(presets.load(args.preset, args.set), args.data, args.out, args.init)


if __name__ == "__main__":
    main()
