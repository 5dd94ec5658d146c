"""Mean errors over many frames, as a Markdown table."""

from collections import defaultdict

import numpy as np

from .metrics import Errors


class Table:
    """A row for each method, and MSE, LMSE and DSSIM for each layer."""

    def __init__(self) -> None:
        self.frames: dict[str, dict[str, list[Errors]]] = defaultdict(lambda: defaultdict(list))
        self.extras: dict[str, dict[str, float]] = defaultdict(dict)  # further columns of each row

    def add(self, method: str, layer: str, errors: Errors) -> None:
        self.frames[method][layer].append(errors)

    def mean(self, method: str, layer: str) -> Errors:
        return Errors(*np.mean(self.frames[method][layer], 0).tolist())

    def __str__(self) -> str:
        first, layers = next(iter(self.frames.items()))
        titles = [f"{layer} {measure.upper()}" for layer in layers for measure in Errors._fields]
        rows = [[f"{len(next(iter(layers.values())))} pictures", *titles, *self.extras[first]]]
        for method in self.frames:
            figures = [f"{error:.4f}" for layer in layers for error in self.mean(method, layer)]
            rows.append([method, *figures, *(f"{figure:.3f}" for figure in self.extras[method].values())])
        return markdown(rows)


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in ruled)
