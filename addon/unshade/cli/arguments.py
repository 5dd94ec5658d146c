"""The command's arguments."""

import argparse
import math
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..material.presets import PRESETS, Texture, plain
from ..models import MODELS
from ..options import DETAILS, MAX_STRENGTH, Corners, Options
from ..pipeline.runtime import DEVICES
from . import depth_options
from .numbers import number_from
from .paths import expanded

EXAMPLES = """examples:
  unshade photo.jpg                                writes photo_albedo.png beside it
  unshade photo.jpg -o albedo.png
  unshade photo.jpg -o maps/ --maps albedo,normal,height,roughness
  unshade wall.jpg -o maps/ --corners auto --seamless --size 2048 --preset unreal
  unshade street.jpg --model scene -o maps/ --maps albedo,shading,shadow
  unshade street.jpg --model scene --depth depth.png --light-from other.jpg -o relit.png
  unshade photos/ -o maps/                         again, it does only what is missing or out of date"""


def parse(argv: list[str] | None) -> tuple[argparse.Namespace, Options]:
    """Exits if they are wrong. An argument with the name of one of the options sets it."""
    parser = _parser()
    arguments = parser.parse_args(_joined(sys.argv[1:] if argv is None else argv))
    arguments.inputs = [path for pattern in arguments.inputs for path in expanded(pattern)]
    depth_options.settle(parser, arguments)
    preset = PRESETS.get(arguments.preset)
    if preset and not set(preset.maps) <= set(MODELS[arguments.model].maps):
        parser.error(f"--preset needs maps that the {arguments.model} model lacks; leave out --model")
    if arguments.metallic and not preset:
        parser.error("--metallic needs --preset")
    textures: list[Texture] = list(preset.textures) if preset else []
    whole = {texture.map for texture in textures if texture.maps == {texture.map}}
    names = [name for name in arguments.maps or ([] if preset else ["albedo"]) if name not in whole]
    arguments.textures = textures + [plain(name) for name in names]
    maps = ("albedo",) if arguments.depth else tuple(dict.fromkeys([*(preset.maps if preset else ()), *names]))
    given: dict[str, Any] = {field.name: getattr(arguments, field.name) for field in fields(Options)}
    given["maps"] = maps
    try:
        return arguments, Options(**given)
    except ValueError as error:
        parser.error(str(error))


def _joined(argv: list[str]) -> list[str]:
    """argparse would take corners that start with a minus sign for an option."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--corners"] and "," in word:
            word = f"{words.pop()}={word}"
        words.append(word)
    return words


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="unshade",
        description="Turn a sunlit photo into clean albedo.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, strength, share = parser.add_argument, number_from(0, MAX_STRENGTH), number_from(0, 1)
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a photo, or a folder of photos")
    add("-o", "--output", metavar="PATH", help="an image file or a folder (default: beside each photo)")
    offered = "; ".join(f"{model}: {','.join(spec.maps)}" for model, spec in MODELS.items())
    add("--maps", type=_maps, help=f"any of the model's maps ({offered}; default: albedo)")
    add("--model", choices=MODELS, default="surface", help="surface for materials (default), scene for streets")
    add(
        "--strength",
        type=strength,
        default=1.0,
        metavar="S",
        help="0 keeps the photo, up to 2 (default: 1)",
    )
    add("--mask", type=Path, metavar="FILE", help="an image: white is de-lit, black is protected")
    add("--fix", type=Path, metavar="FILE", help="an image: white over a leftover shadow or tint")
    add("--tileable", action="store_true", help="keep a tiling texture seamless")
    add("--corners", type=_corners, metavar="X1,Y1,...,Y4", help="straighten: clockwise from the top left, or auto")
    add("--seamless", action="store_true", help="make a tiling material of a photo that does not tile")
    add("--size", type=int, metavar="PIXELS", help="of the longer side (default: as the photo gives)")
    add("--square", action="store_true", help="stretch to a square: a power of two, unless --size is given")
    add("--preset", choices=PRESETS, help="write the textures that this engine takes; --maps adds to them")
    add(
        "--metallic",
        type=share,
        default=0.0,
        metavar="M",
        help="for a preset's packed texture, 0 to 1 (default: 0)",
    )
    add("--detail", choices=DETAILS, default="fast", help="full is slower, and better on fine relief (default: fast)")
    add("--device", choices=["auto", *DEVICES], default="auto", help="where the networks run (default: auto)")
    add(
        "--overwrite",
        action="store_true",
        help="also replace what is up to date, retouched, or from another photo",
    )
    depth_options.add_to(parser)
    return parser


def _maps(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in text.split(",")))


def _corners(text: str) -> Corners | str:
    if text == "auto":
        return text
    with suppress(ValueError):
        numbers = tuple(float(number) for number in text.split(","))
        if len(numbers) == 8 and all(map(math.isfinite, numbers)):
            return numbers
    raise argparse.ArgumentTypeError(f"{text!r} is neither auto nor eight numbers with commas between")
