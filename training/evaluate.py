"""Score weights on materials that training never saw: python -m training.evaluate WEIGHTS --data DIR ..."""

import argparse
from pathlib import Path

from datagen.commands import plain_errors

from . import config
from .devices import best_device
from .evaluation.validation import Scores, Validation
from .networks.delighter import Delighter
from .weights import WeightsError, load_network


def evaluate(weights: Path, data: list[Path], pairs: int) -> Scores:
    name, network = load_network(weights)
    if not isinstance(network, Delighter):
        raise WeightsError(f"{weights} holds a {name} network, which this command does not score")
    device = best_device()
    return Validation(data, config.load(name, [f"validation_pairs={pairs}"]), device).score(network.to(device).predict)


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="a checkpoint or an ONNX model")
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="rendered datasets")
    parser.add_argument("--pairs", type=int, default=24, help="of each kind")
    args = parser.parse_args()
    print(evaluate(args.weights, args.data, args.pairs).table())


if __name__ == "__main__":
    main()
