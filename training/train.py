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
from torch import distributed
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from datagen.commands import plain_errors

from . import config as presets
from . import optimiser, weights
from .config import Config
from .devices import best_device
from .networks.base import Network, Report
from .registry import NETWORKS
from .step import Step

GPU_STEPS = 50  # reading a loss waits for the GPU, so there the books are kept this many steps at a time
SPEED_ONLY = ("workers", "compile", "cuda_graph")  # settings that may change when a run resumes


def train(config: Config, data: list[Path], out: Path, init: Path | None = None) -> None:
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = best_device()
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.cuda.set_device(device)
    torch.manual_seed(config.seed)
    torch.backends.cudnn.benchmark = True

    saved = _resumed(out / "last.pt", config)
    state: dict[str, Any] = saved["state"] if saved else {"step": 0, "pairs": 0, "seconds": 0.0, "best": math.inf}
    network = _starting_network(config, out / "last.pt" if saved else init)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    validate = network.validator(config, data, device)
    batch = network.batches(config.for_rank(rank), data, device)
    if processes > 1:
        distributed.init_process_group("nccl" if on_gpu else "gloo")
    learn = Step(network, config, batch(state["step"]), saved)

    def progress(step: int) -> float:
        return min(1, max(step / config.steps, state["seconds"] / 60 / (config.minutes or math.inf)))

    def save(name: str) -> None:
        weights.save_checkpoint(out / name, {"config": config.model_dump(), "state": state} | learn.state_dict())

    log = SummaryWriter(out, purge_step=state["step"] + 1) if rank == 0 else None
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(total=1, initial=progress(state["step"]), bar_format=layout, disable=log is None)
    while progress(first := state["step"]) < 1:
        started = time.monotonic()
        stops = [every - first % every for every in (config.validate_every, config.save_every)]
        steps = range(first, first + min(GPU_STEPS if on_gpu else 1, config.steps - first, *stops))
        losses = torch.stack([learn(batch(n), optimiser.schedule(n, progress(n), config)) for n in steps])

        # The schedule may run on the clock, so every process must count the same seconds.
        shared = torch.tensor([losses[losses.isfinite()].mean().item(), time.monotonic() - started], device=device)
        if processes > 1:
            distributed.all_reduce(shared)
        loss, seconds = (shared / processes).tolist()
        if not math.isfinite(loss):
            raise weights.WeightsError(f"the loss is {loss} after step {first}; lower the learning rates")
        step, pairs = steps.stop, len(steps) * config.batch * processes
        state.update(step=step, pairs=state["pairs"] + pairs, seconds=state["seconds"] + seconds)
        if log is None:
            continue
        log.add_scalar("loss", loss, step)
        log.add_scalar("pairs_per_second", pairs / seconds, step)
        speed = f"{state['pairs'] / state['seconds']:.1f} pairs/s"
        bar.set_postfix_str(f"step {step}, loss {loss:.4f}, {speed}", refresh=False)
        bar.update(progress(step) - bar.n)
        if step % config.validate_every == 0 or progress(step) == 1:
            network.eval()
            score = _logged(validate(), log, step)
            network.train()
            if score < state["best"]:
                state["best"] = score
                save("best.pt")
        if step % config.save_every == 0 or progress(step) == 1:
            save("last.pt")
    bar.close()
    if log:
        log.close()
    if processes > 1:
        # Gloo's threads need the GIL to let go of the last tensors, and can deadlock if the group ends before that.
        distributed.barrier()
        distributed.destroy_process_group()


def _resumed(path: Path, config: Config) -> dict[str, Any] | None:
    if not path.exists():
        return None
    saved = weights.read_checkpoint(path)
    given = config.model_dump()
    before = presets.merged(given, saved["config"])  # an older run lacks the newer keys, and takes them as given
    if changed := [key for key in given if key not in SPEED_ONLY and before[key] != given[key]]:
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
