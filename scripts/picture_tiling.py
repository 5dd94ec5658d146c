"""Draw the picture of docs/material.md with the shipped weights: python -m scripts.picture_tiling"""

import numpy as np
import unshade
from unshade.imaging.colour import Linear
from unshade.imaging.encoding import Encoding

from .score_tiling import photo_of
from .sheets import IMAGES, sheet

NEW_SUN = np.array([-0.55, 0.4, 0.73], np.float32)
SHOWN = [("brick", 4, True), ("flagstones", 2, False)]


def row_of(family: str, seed: int, askew: bool) -> dict[str, Linear]:
    photo = photo_of(family, seed, askew)[..., :3]
    maps, decode = unshade.decompose(photo, seamless=True), Encoding.of(photo).decode
    light = ((maps["normal"] * 2 - 1) @ NEW_SUN).clip(0) + 0.3 * maps["ao"]
    pictures = {
        "The photo, 2 by 2": decode(photo),
        "Seamless, under a new sun": decode(maps["albedo"]) * light[..., None],
    }
    return {title: np.tile(picture, (2, 2, 1)) for title, picture in pictures.items()}


if __name__ == "__main__":
    sheet([row_of(*shown) for shown in SHOWN], (400, 400)).save(IMAGES / "material-tiling.jpg", quality=82)
