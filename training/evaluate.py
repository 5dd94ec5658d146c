"""Score weights on materials that training never saw: python -m training.evaluate WEIGHTS --data DIR ..."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from skimage.metrics import structural_similarity
from unshade.colour import to_srgb

from .config import Mix
from .data.bank import CACHE, Bank
from .data.pairs import Pairs
from .networks import Delighter
from .reporting import plain_errors
from .weights import load_network

SIZE = 384
METRICS = ("Mean Absolute Error", "Mean Square Error", "SSIM error")
KINDS = {
    "relief": Mix(overcast=0.2, sheen=1),
    "camera": Mix(overcast=0.4, sheen=1, deepen=0.6, overlay=0.3, tinted=1, camera=1),
    "cast": Mix(cast=1, unlit=0.3, collage=0.3, paint=0.2, tinted=1, camera=0.7),
    "flat": Mix(unlit=0.55, art=0.45, paint=0.35, camera=0.5),
}


@dataclass
class Scores:
    errors: dict[str, NDArray[np.float64]]  # for each kind: lit and de-lit × METRICS, in sRGB
    pictures: NDArray[np.float32]  # photos, results and albedos in three rows

    @property
    def overall(self) -> float:
        """What checkpoints are chosen by: the mean absolute error over all kinds."""
        return float(np.mean([table[1, 0] for table in self.errors.values()]))

    def table(self) -> str:
        """The paper's Table 1, once for each kind of pair."""
        lines = [f"{'Pairs':8}{'Metric':21}{'Lit vs. albedo':>16}{'De-lit vs. albedo':>19}"]
        for kind, table in self.errors.items():
            rows = zip(METRICS, table.T, strict=True)
            lines += [f"{kind:8}{metric:21}{lit:16.4f}{delit:19.4f}" for metric, (lit, delit) in rows]
        return "\n".join(lines)


def evaluate(network: Delighter, bank: Bank, count: int) -> Scores:
    errors, columns = {}, []
    for seed, (kind, mix) in enumerate(KINDS.items()):
        pairs, rows = Pairs(bank, mix, SIZE, seed, held_out=True), []
        for number in range(count):
            photo, albedo = (picture.permute(1, 2, 0).numpy() for picture in pairs[number][:2])
            lit, delit, truth = (to_srgb(picture).clip(0, 1) for picture in (photo, network.delight(photo), albedo))
            rows.append([_errors(lit, truth), _errors(delit, truth)])
            if number < 2:
                columns.append(np.vstack([lit, delit, truth]))
        errors[kind] = np.mean(rows, 0)
    return Scores(errors, np.hstack(columns))


def _errors(picture: NDArray[np.float32], truth: NDArray[np.float32]) -> list[float]:
    similarity = structural_similarity(picture, truth, channel_axis=2, data_range=1)
    return [float(np.abs(picture - truth).mean()), float(np.square(picture - truth).mean()), 1 - float(similarity)]


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="a checkpoint or an ONNX model")
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="rendered surface datasets")
    parser.add_argument("--pairs", type=int, default=24, help="of each kind")
    args = parser.parse_args()
    print(evaluate(load_network(args.weights)[1], Bank(args.data, "validation", CACHE), args.pairs).table())


if __name__ == "__main__":
    main()
