"""Export a checkpoint to ONNX: python -m training.export CHECKPOINT MODEL.onnx

A network of several parts writes a file for each, such as MODEL.refiner.onnx.
"""

import argparse
from pathlib import Path

import numpy as np

from datagen.commands import plain_errors

from .deployment import tracing
from .weights import WeightsError, part_path, write_atomically

TOLERANCE = 1e-3


def export(source: Path, target: Path) -> float:
    """Write the model if ONNX Runtime agrees with PyTorch, and return their largest difference."""
    name, network = tracing.load_for_export(source)
    files, differences = {}, []
    for suffix, part in network.parts().items():
        files[part_path(target, suffix)] = content = tracing.serialised(tracing.traced(part), part, name)
        check = tracing.example(part, 96, 160)
        outputs = tracing.session(content).run(None, dict(zip(part.INPUTS, check, strict=True)))
        differences += [np.abs(a - b).max() for a, b in zip(outputs, part.run(*check), strict=True)]
    if not (difference := float(np.max(differences))) < TOLERANCE:
        raise WeightsError(f"{source}: ONNX Runtime differs from PyTorch by {difference:.2g}; nothing was written")
    for path, content in files.items():
        write_atomically(path, content)
    return difference


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    print(f"wrote {args.model}; ONNX Runtime is within {export(args.checkpoint, args.model):.1e} of PyTorch")


if __name__ == "__main__":
    main()
