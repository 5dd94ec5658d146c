"""The training loop: python -m training.train PRESET --data DIR ... --out RUN

The same command resumes a run that was stopped. Under torchrun, each process takes its own batches.
"""

import argparse
import os
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from . import config as presets
from . import optimiser, weights
from .config import Config
from .data.bank import CACHE, Bank
from .data.pairs import Pair, Pairs
from .evaluate import evaluate
from .networks import NETWORKS, Delighter
from .reporting import plain_errors


class Objective(nn.Module):
    """Makes the loss a forward pass, which is what DistributedDataParallel can follow."""

    def __init__(self, network: Delighter) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Pair) -> Tensor:
        return self.network.loss(batch)


def train(config: Config, data: list[Path], out: Path, init: Path | None = None) -> None:
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    on_gpu = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if on_gpu else "cpu")
    torch.manual_seed(config.seed)
    pairs = Pairs(Bank(data, "train", CACHE), config.mix, config.crop, config.seed)
    held_out = Bank(data, "validation", CACHE)

    saved = _resumed(out / "last.pt", config)
    network = _starting_network(config, out / "last.pt" if saved else init)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = optimiser.build(network, config)
    scaler = torch.amp.GradScaler(device.type, enabled=on_gpu)
    state = {"step": 0, "pairs": 0, "seconds": 0.0, "best": float("inf")}
    if saved:
        state = saved["state"]
        for one, stored in zip(optimisers, saved["optimisers"], strict=True):
            one.load_state_dict(stored)
    objective: nn.Module = Objective(network)
    if processes > 1:
        if on_gpu:
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if on_gpu else "gloo")
        objective = nn.parallel.DistributedDataParallel(objective)

    def progress() -> float:
        return min(1, max(state["step"] / config.steps, state["seconds"] / 60 / (config.minutes or float("inf"))))

    def save(name: str) -> None:
        content = {"config": config.model_dump(), "state": state, "network": network.state_dict()}
        weights.save_checkpoint(out / name, content | {"optimisers": [one.state_dict() for one in optimisers]})

    numbers = range(int(state["pairs"]) + rank, 1 << 40, processes)
    batches = iter(DataLoader(pairs, config.batch, sampler=numbers, num_workers=config.workers, pin_memory=on_gpu))
    log = SummaryWriter(out, purge_step=int(state["step"]) + 1) if rank == 0 else None
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(total=1, initial=progress(), bar_format=layout, disable=log is None)
    while progress() < 1:
        started = time.monotonic()
        optimiser.schedule(optimisers, int(state["step"]), progress(), config)
        with torch.autocast(device.type, torch.float16, enabled=on_gpu):
            loss = objective(Pair(*(part.to(device) for part in next(batches))))
        network.zero_grad()
        scaler.scale(loss).backward()
        for one in optimisers:
            scaler.unscale_(one)
        nn.utils.clip_grad_norm_(network.parameters(), 1, error_if_nonfinite=not on_gpu)
        for one in optimisers:
            scaler.step(one)
        scaler.update()

        # The schedule may run on the clock, so every process must count the same seconds.
        shared = torch.tensor([loss.item(), time.monotonic() - started], device=device) / processes
        if processes > 1:
            distributed.all_reduce(shared)
        mean_loss, seconds = shared.tolist()
        state["step"] += 1
        state["pairs"] += config.batch * processes
        state["seconds"] += seconds
        if log is None:
            continue
        log.add_scalar("loss", mean_loss, state["step"])
        bar.set_postfix(step=state["step"], loss=f"{mean_loss:.4f}", refresh=False)
        bar.update(progress() - bar.n)
        if state["step"] % config.validate_every == 0 or progress() == 1:
            score = _validate(network, held_out, config, log, int(state["step"]))
            if score < state["best"]:
                state["best"] = score
                save("best.pt")
        if state["step"] % config.save_every == 0 or progress() == 1:
            save("last.pt")
    bar.close()
    if log:
        log.close()
    if processes > 1:
        distributed.destroy_process_group()


def _resumed(path: Path, config: Config) -> dict[str, Any] | None:
    if not path.exists():
        return None
    saved = weights.read_checkpoint(path)
    before = Config.model_validate(saved["config"])
    if changed := [key for key, value in config if key != "workers" and getattr(before, key) != value]:
        raise weights.WeightsError(f"{path} was trained with other {', '.join(changed)}; use a new --out and --init")
    return saved


def _starting_network(config: Config, source: Path | None) -> Delighter:
    if source is None:
        network = NETWORKS[config.network]()
        network.initialise()
        return network
    name, network = weights.load_network(source)
    if name != config.network:
        raise weights.WeightsError(f"{source} holds a {name} network, but the preset trains {config.network}")
    return network


def _validate(network: Delighter, bank: Bank, config: Config, log: SummaryWriter, step: int) -> float:
    scores = evaluate(network, bank, config.validation_pairs)
    errors = {kind: table[1, 0] for kind, table in scores.errors.items()} | {"overall": scores.overall}
    for kind, error in errors.items():
        log.add_scalar(f"validation/{kind}", error, step)
    log.add_image("photo, result, albedo", scores.pictures, step, dataformats="HWC")
    tqdm.write(f"step {step}: " + "  ".join(f"{kind} {error:.4f}" for kind, error in errors.items()))
    return scores.overall


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", help="a name in training/presets, or a YAML file")
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="rendered surface datasets")
    parser.add_argument("--out", type=Path, required=True, help="the folder for checkpoints and TensorBoard logs")
    parser.add_argument("--init", type=Path, help="start from this checkpoint or ONNX model")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="override the preset")
    args = parser.parse_args()
    train(presets.load(args.preset, args.set), args.data, args.out, args.init)


if __name__ == "__main__":
    main()
