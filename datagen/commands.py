"""What the generator's commands share: their options, and how they stop."""

import signal
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import CommandError
from .settings import Settings


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def shard(text: str) -> tuple[int, int]:
    first, stride = text.split("/")
    return int(first), int(stride)


SETTINGS: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "kind": (str, "KIND", "surfaces, streets or scans"),
    "size": (int, "PX", "width of a frame; surfaces and scans are square and streets 4:3"),
    "seed": (int, "S", "with a frame's index, decides all that it shows"),
    "samples": (int, "N", "Cycles samples a pixel, for each light"),
    "suns": (int, "N", "suns that each frame is rendered under"),
    "families": (names, "A,B", "only these procedural families"),
    "materials": (str, "DIR", "PBR sets from Poly Haven or ambientCG"),
    "library_share": (float, "SHARE", "share of the frames that show one of those sets"),
    "relief": (float, "FACTOR", "deepens those sets, whose height maps are often too shallow"),
    "hdris": (str, "DIR", "skies, as .hdr or .exr panoramas"),
}


def new_parser(program: str, description: str | None) -> ArgumentParser:
    return ArgumentParser(program, description=description, formatter_class=RawDescriptionHelpFormatter)


def add_settings(parser: ArgumentParser) -> None:
    """Settings that are not given stay out of the parsed arguments, so that they override nothing."""
    for name, (kind, metavar, meaning) in SETTINGS.items():
        default = getattr(Settings, name)
        meaning += "" if default is None else f" (default: {default})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, default=SUPPRESS, help=meaning)


def add_job(parser: ArgumentParser, needs_count: bool) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the dataset to start or to resume")
    parser.add_argument(
        "--count", type=int, required=needs_count, default=SUPPRESS, metavar="N", help="frames in the whole dataset"
    )
    parser.add_argument("--shard", type=shard, default=(0, 1), metavar="I/N", help="only frames I, I + N, I + 2N, ...")
    add_settings(parser)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (CommandError, OSError) as error:
        sys.exit(f"error: {error}")


def die_on_interrupt() -> None:
    """Blender swallows a Ctrl-C that falls inside a render, and goes on with a light missing from the frame."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
