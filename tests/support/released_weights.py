"""Models and checkpoints of earlier format versions, from `tests/training/released/VERSION/`.

Each file was written by the release of its version, and is tiny because it repeats itself. A model is the released
graph with every weight zeroed. In a checkpoint, each parameter is a constant of its own, and the optimisers have taken
one step at a rate of 0 with that constant as the gradient.
"""

import lzma
from pathlib import Path

import numpy as np
import onnx
import torch

RELEASED = Path(__file__).parents[1] / "training/released"


def checkpoint(version, name, folder):
    (folder / "last.pt").write_bytes(lzma.decompress((RELEASED / f"{version}/{name}.pt.xz").read_bytes()))
    return folder / "last.pt"


def model(version, name, folder):
    """Write the model's files with random weights, and return those under a checkpoint's names."""
    rng, state = np.random.default_rng(0), {}
    for path in sorted((RELEASED / str(version)).glob(f"{name}*.onnx.xz")):
        graph = onnx.load_from_string(lzma.decompress(path.read_bytes()))
        entries = {entry.name: entry for entry in graph.graph.initializer}
        prefix = "" if version == 1 else "refiner." if "refiner" in path.name else "unet."
        for key in (key for key in entries if key.endswith((".weight", ".bias"))):
            shape = entries[key].dims
            deviation = 0.6 * np.prod(shape[1:]) ** -0.5 if shape[1:] else 0.1
            step = _fill(entries[f"{key}:step"], deviation / 25) if f"{key}:step" in entries else np.float32(1)
            state[prefix + key] = torch.tensor(_fill(entries[key], rng.normal(0, deviation, shape) / step) * step)
        onnx.save(graph, folder / path.stem)
    return state


def _fill(entry, values):
    filled = np.full_like(onnx.numpy_helper.to_array(entry), values)
    entry.raw_data = filled.tobytes()
    return filled.astype(np.float32)
