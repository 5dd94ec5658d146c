"""The command's options for a depth map, and how they go with the others."""

import argparse
from pathlib import Path

from ..relighting.features import FIELD_OF_VIEW, FIELDS_OF_VIEW
from .numbers import number_from

MAPS = ("relit", "shading")
FOR_MATERIALS = ("tileable", "corners", "seamless", "size", "square", "fix", "preset")


def add_to(parser: argparse.ArgumentParser) -> None:
    about = "With --depth, the maps are relit (the default) and shading, both without cast shadows."
    add = parser.add_argument_group("relighting, with --model scene", about).add_argument
    degrees = number_from(*FIELDS_OF_VIEW, "number of degrees")
    add("--depth", type=Path, metavar="FILE", help="distance along the camera's axis: 16-bit PNG, TIFF or EXR")
    add("--light-from", type=Path, metavar="PHOTO", help="the photo whose light is taken (default: the same photo)")
    add("--inverse-depth", action="store_true", help="near is bright, as in disparity and most estimators' output")
    add("--fov", type=degrees, metavar="DEGREES", help=f"across the longer side (default: {FIELD_OF_VIEW:g})")


def settle(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """Exit if they do not go together. With a depth map, fill in the defaults."""
    if options.depth is None:
        if options.light_from or options.inverse_depth or options.fov or "relit" in (options.maps or ()):
            parser.error("--light-from, --inverse-depth, --fov and the map relit need --depth FILE")
        return
    if options.model != "scene":
        parser.error("--depth needs --model scene")
    if given := [name for name in FOR_MATERIALS if getattr(options, name) != parser.get_default(name)]:
        parser.error(f"--depth does not go with --{given[0]}")
    if len(options.inputs) > 1 or options.inputs[0].is_dir():
        parser.error("--depth belongs to one photo; give that photo alone")
    options.maps, options.fov = options.maps or ["relit"], options.fov or FIELD_OF_VIEW
    if others := [name for name in options.maps if name not in MAPS]:
        parser.error(f"argument --maps: with --depth there is no map {others[0]!r}; choose from {', '.join(MAPS)}")
