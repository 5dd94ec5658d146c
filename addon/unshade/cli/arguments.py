"""The command's arguments."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..models import MODELS
from ..options import DETAILS, MAX_STRENGTH, Corners, Options
from ..pipeline.runtime import DEVICES
from . import depth_options

EXAMPLES = """examples:
  unshade photo.jpg                                writes photo_albedo.png beside it
  unshade photo.jpg -o albedo.png
  unshade photo.jpg -o maps/ --maps albedo,normal,height,roughness
  unshade street.jpg --model scene -o maps/ --maps albedo,shading,shadow
  unshade street.jpg --model scene --depth depth.png --light-from other.jpg -o relit.png
  unshade photos/ -o maps/                         again, it does only what is missing or out of date"""


def parse(argv: list[str] | None) -> tuple[argparse.Namespace, Options]:
    """Exits if they are wrong. An argument with the name of one of the options sets it."""
    parser = _parser()
    arguments = parser.parse_args(argv)
    depth_options.settle(parser, arguments)
    arguments.maps = arguments.maps or ["albedo"]
    given: dict[str, Any] = {field.name: getattr(arguments, field.name) for field in fields(Options)}
    try:
        return arguments, Options(**given | {"maps": ("albedo",) if arguments.depth else tuple(arguments.maps)})
    except ValueError as error:
        parser.error(str(error))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="unshade",
        description="Turn a sunlit photo into clean albedo.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a photo, or a folder of photos")
    add("-o", "--output", metavar="PATH", help="an image file or a folder (default: beside each photo)")
    offered = "; ".join(f"{model}: {','.join(spec.maps)}" for model, spec in MODELS.items())
    add("--maps", type=_maps, help=f"any of the model's maps ({offered}; default: albedo)")
    add("--model", choices=MODELS, default="surface", help="surface for materials (default), scene for streets")
    add("--strength", type=_strength, default=1.0, metavar="S", help="0 keeps the photo, up to 2 (default: 1)")
    add("--mask", type=Path, metavar="FILE", help="an image: white is de-lit, black is protected")
    add("--tileable", action="store_true", help="keep a tiling texture seamless")
    add("--corners", type=_corners, metavar="X1,Y1,...,Y4", help="straighten: clockwise from the top left, or auto")
    add("--seamless", action="store_true", help="make a tiling material of a photo that does not tile")
    add("--size", type=int, metavar="PIXELS", help="of the longer side (default: as the photo gives)")
    add("--square", action="store_true", help="stretch to a square: a power of two, unless --size is given")
    add("--detail", choices=DETAILS, default="fast", help="full is slower, and better on fine relief (default: fast)")
    add("--device", choices=["auto", *DEVICES], default="auto", help="where the networks run (default: a GPU if any)")
    add("--overwrite", action="store_true", help="also replace files that are up to date, or not made from this photo")
    depth_options.add_to(parser)
    return parser


def _maps(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in text.split(",")))


def _corners(text: str) -> Corners | str:
    if text == "auto":
        return text
    try:
        return tuple(float(number) for number in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither auto nor eight numbers with commas between") from None


def _strength(text: str) -> float:
    try:
        if 0 <= float(text) <= MAX_STRENGTH:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to {MAX_STRENGTH:g}, such as 0.5")
