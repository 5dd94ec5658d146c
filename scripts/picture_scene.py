"""Draw the pictures of docs/scene.md with the shipped weights: python -m scripts.picture_scene DIR

DIR holds the generator's streets, with two suns. Only cities that are held out of training are shown.
"""

from pathlib import Path
from typing import Any

import unshade
from unshade.imaging.colour import Linear

from datagen.commands import plain_errors
from datagen.dataset import read_index
from datagen.frames import read_frame, street_under
from training.data.depths import field_of_view, true_light
from training.relighting import BYTES

from .sheets import parser_for, sheet

ROWS, TILE = 3, (320, 240)


def rows_of(path: Path, record: dict[str, Any]) -> tuple[dict[str, Linear], dict[str, Linear]]:
    frame = read_frame(path)
    first, second = (street_under(frame, record, sun) for sun in (0, 1))
    photo, other = (BYTES.decode(BYTES.encode(layers["image"])) for layers in (first, second))
    layers, light = unshade.decompose(photo, model="scene"), unshade.light_of(other)
    depth, degrees = frame["depth"], field_of_view(record)
    return {
        "Photo": photo,
        "Albedo": layers["albedo"],
        "Shading, a stop darker": layers["shading"] / 2,
        "Shadow": layers["shadow"],
        "True albedo": first["albedo"],
    }, {
        "Photo": photo,
        "The other photo": other,
        "Shading from depth and its light, a stop darker": unshade.render_shading(depth, light, field_of_view=degrees)
        / 2,
        "Relit": unshade.relight(photo, depth, light=light, field_of_view=degrees),
        "True render without cast shadows": second["albedo"] * second["shading"],
    }


def chosen(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    """By the records alone, never by the result: in each district, the sunny frame whose suns are farthest apart."""
    frames = [
        (path, record)
        for path, record in read_index(folder).items()
        if record["split"] == "validation" and len(record["suns"]) > 1 and record["sky"] in ("clear", "clouds")
    ]
    frames.sort(key=lambda frame: -float(true_light(frame[1], 0)[:3] @ true_light(frame[1], 1)[:3]))
    return [frame for _, frame in sorted({frame[1]["district"]: frame for frame in frames}.items())][:ROWS]


@plain_errors()
def main() -> None:
    parser = parser_for(__doc__)
    args = parser.parse_args()
    if not (frames := chosen(args.folder)):
        parser.error(f"{args.folder} has no sunny frame of a held-out city with two suns; render more")
    layers, crossed = zip(*(rows_of(*frame) for frame in frames), strict=True)
    for name, rows in {"scene-layers.jpg": layers, "scene-cross-rendering.jpg": crossed}.items():
        sheet(rows, TILE).save(args.out / name, quality=88)


if __name__ == "__main__":
    main()
