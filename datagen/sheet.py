"""Draw a contact sheet of a dataset: a tile for each frame, with some of its layers side by side.

python -m datagen.sheet DIR -o sheet.jpg --layers image,albedo
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from . import commands
from .dataset import DatasetError, read_index
from .errors import GeneratorError
from .frames import read_frame
from .materials.fields import srgb
from .mesh import Array

GAP, CAPTION = 4, 14
MOST_PIXELS = 50_000_000


def shown(name: str, layer: Array, exposure: float) -> Image.Image:
    if name == "normal":
        layer = layer / 2 + 0.5
    elif name in ("depth", "height"):
        layer = 1 / layer if name == "depth" else layer
        layer = (layer - layer.min()) / (np.ptp(layer) + 1e-9)
    elif name.startswith("shading"):
        layer = layer / max(1, layer.max())
    elif layer.ndim == 3:
        layer = srgb(layer * (1 if name == "albedo" else 2**exposure))
    return Image.fromarray((layer.clip(0, 1) * 255).round().astype(np.uint8)).convert("RGB")


def draw(folder: Path, layers: list[str], count: int, columns: int, width: int, exposure: float) -> Image.Image:
    index = list(read_index(folder).items())[:count]
    if not index:
        raise DatasetError(f"{folder} has no frames yet")
    if len(index) * len(layers) * width**2 > MOST_PIXELS:
        raise GeneratorError(f"the sheet would pass {MOST_PIXELS:,} pixels; lower --count or --width")
    tiles = []
    for path, record in index:
        frame = read_frame(path)
        if unknown := [name for name in layers if name not in frame]:
            raise GeneratorError(f"{path} has no layer {unknown[0]!r}; choose from {', '.join(sorted(frame))}")
        pictures = [ImageOps.contain(shown(name, frame[name], exposure), (width, width)) for name in layers]
        tile = Image.fromarray(np.pad(np.hstack([np.asarray(p) for p in pictures]), ((0, CAPTION), (0, GAP), (0, 0))))
        ImageDraw.Draw(tile).text(
            (2, tile.height - CAPTION), f"{int(path.stem)} {record.get('district') or record['family']}"
        )
        tiles.append(tile)
    across, down = tiles[0].size
    sheet = Image.new("RGB", (across * min(columns, len(tiles)), down * -(-len(tiles) // columns)))
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (number % columns * across, number // columns * down))
    return sheet


def main(arguments: list[str] | None = None) -> None:
    parser = commands.new_parser("python -m datagen.sheet", __doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("-o", dest="out", type=Path, required=True, metavar="FILE", help="a .jpg, .png or .webp")
    parser.add_argument("--layers", type=commands.names, default="image,albedo", help="default: %(default)s")
    parser.add_argument("--count", type=commands.positive, default=24, help="the first so many frames (default: 24)")
    parser.add_argument("--columns", type=commands.positive, default=4, help="tiles in a row (default: 4)")
    parser.add_argument("--width", type=commands.positive, default=192, help="of one layer, in pixels (default: 192)")
    parser.add_argument("--exposure", type=float, default=0, metavar="STOPS", help="brightens the lit layers")
    args = parser.parse_args(arguments)
    if args.out.suffix.lower() not in (".jpg", ".jpeg", ".png", ".webp"):
        parser.error(f"-o must end in .jpg, .png or .webp, not {args.out.name}")
    with commands.plain_errors():
        draw(args.folder, args.layers, args.count, args.columns, args.width, args.exposure).save(args.out)


if __name__ == "__main__":
    main()
