"""Lays out the manual's pictures: rows of tiles under their titles."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw
from unshade.imaging.colour import Linear

from training.relighting import BYTES

IMAGES = Path(__file__).parents[1] / "docs/images"
GAP, CAPTION = 4, 22


def parser_for(description: str) -> argparse.ArgumentParser:
    """Takes the dataset to draw from, and the folder for the sheets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, default=IMAGES, help="a folder (default: docs/images)")
    return parser


def sheet(rows: Sequence[dict[str, Linear]], size: tuple[int, int]) -> Image.Image:
    across, down = (side + GAP for side in size)
    picture = Image.new("RGB", (across * len(rows[0]) - GAP, CAPTION + down * len(rows) - GAP), "white")
    for column, title in enumerate(rows[0]):
        ImageDraw.Draw(picture).text((column * across + 2, 3), title, "black", font_size=14)
        for number, row in enumerate(rows):
            tile = Image.fromarray(BYTES.encode(row[title])).resize(size, Image.Resampling.LANCZOS)
            picture.paste(tile, (column * across, CAPTION + number * down))
    return picture
