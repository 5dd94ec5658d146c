"""Arguments that are numbers within limits."""

import argparse
from collections.abc import Callable
from contextlib import suppress


def number_from(least: float, most: float, kind: str = "number") -> Callable[[str], float]:
    def parse(text: str) -> float:
        with suppress(ValueError):
            if least <= float(text) <= most:
                return float(text)
        raise argparse.ArgumentTypeError(f"{text!r} is not a {kind} from {least:g} to {most:g}")

    return parse
