"""Draw the pictures of docs/gallery.md with the shipped weights: python -m scripts.picture_gallery DIR

DIR holds the generator's surfaces, from a seed that was not trained on. One frame of each family is ranked.
"""

from pathlib import Path

import numpy as np
import unshade
from unshade.imaging.colour import Linear, to_linear, to_srgb

from datagen.commands import plain_errors
from datagen.dataset import read_index
from datagen.frames import read_frame
from training.relighting import BYTES

from .sheets import parser_for, sheet

TILE = (256, 256)
ROWS = 3


def row_of(path: Path) -> dict[str, Linear]:
    frame = read_frame(path)
    photo = BYTES.decode(BYTES.encode(frame["image"]))
    maps = unshade.decompose(photo)
    height = (maps["height"] - maps["height"].min()) / (np.ptp(maps["height"]) + 1e-6)
    shown = {"Normal": maps["normal"], "Height, stretched": height, "Roughness": maps["roughness"]}
    return {"Photo": photo, "Albedo": maps["albedo"], "True albedo": frame["albedo"]} | {
        title: to_linear(np.broadcast_to(np.atleast_3d(values), photo.shape)) for title, values in shown.items()
    }


def error_left(row: dict[str, Linear]) -> float:
    photo, albedo, truth = (to_srgb(row[title].clip(0, 1)) for title in ("Photo", "Albedo", "True albedo"))
    return float(np.abs(albedo - truth).mean() / np.abs(photo - truth).mean())


@plain_errors()
def main() -> None:
    parser = parser_for(__doc__)
    args = parser.parse_args()
    held_out = {record["family"]: path for path, record in read_index(args.folder).items()}
    if len(held_out) < 3 * ROWS:
        parser.error(f"{args.folder} has frames of fewer than {3 * ROWS} families; render more")
    ranked = sorted(((name, row_of(path)) for name, path in held_out.items()), key=lambda item: error_left(item[1]))
    middle = (len(ranked) - ROWS) // 2
    for title, items in {"best": ranked[:ROWS], "middle": ranked[middle:][:ROWS], "worst": ranked[-ROWS:]}.items():
        sheet([row for _, row in items], TILE).save(args.out / f"gallery-{title}.jpg", quality=88)
        print(f"{title}:", ", ".join(f"{name} {error_left(row):.2f}" for name, row in items))


if __name__ == "__main__":
    main()
