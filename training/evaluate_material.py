"""Score the installed surface model's maps and its steadiness: python -m training.evaluate_material --data DIR ...

It runs `unshade` itself on whole validation frames, saved as 8-bit sRGB.
"""

import argparse
from pathlib import Path

import numpy as np
import unshade
from numpy.typing import NDArray
from PIL import Image
from skimage.filters import gaussian
from unshade.imaging.colour import to_linear, to_srgb

from datagen.commands import plain_errors
from datagen.dataset import DatasetError
from datagen.frames import read_frame

from .data.rendered import index

BLURS = (0, 0.7, 1.5, 3, 6)  # pixels; with DEPTHS, the settings tried for the brightness-as-height filter
DEPTHS = (0, 1, 2, 3, 5, 8, 12, 20)  # pixels from black to white

Picture = NDArray[np.float32]
Bytes = NDArray[np.uint8]


def angle(normal: Picture, truth: Picture) -> float:
    """The mean angle between two fields of vectors, in degrees."""
    sine, cosine = np.linalg.norm(np.cross(normal, truth), axis=2), (normal * truth).sum(2)
    return float(np.degrees(np.arctan2(sine, cosine)).mean())


def from_brightness(photo: Bytes, blur: float, depth: float) -> Picture:
    down, across = np.gradient(gaussian(photo.mean(2) / 255, blur) * depth)
    return np.dstack([-across, down, np.ones_like(down)])


def maps_table(photos: list[Bytes], frames: list[dict[str, Picture]]) -> dict[str, float]:
    results = [unshade.decompose(photo, maps=["normal", "roughness"]) for photo in photos]

    def normal_error(normals: list[Picture]) -> float:
        return float(np.mean([angle(normal, frame["normal"]) for normal, frame in zip(normals, frames, strict=True)]))

    filters = {(b, d): normal_error([from_brightness(photo, b, d) for photo in photos]) for b in BLURS for d in DEPTHS}
    roughness = np.concatenate([frame["roughness"].ravel() for frame in frames])
    predicted = np.concatenate([result["roughness"].ravel() for result in results])
    return {
        "Normal error in degrees": normal_error([result["normal"] * 2 - 1 for result in results]),
        "  of a flat map": filters[0, 0],
        "  of brightness as height, at its best": min(filters.values()),
        "Roughness error": float(np.abs(predicted - roughness).mean()),
        "  of the best constant": float(np.abs(np.median(roughness) - roughness).mean()),
    }


def steadiness(photo: Bytes, albedo: Bytes) -> dict[str, float]:
    def distance(a: Bytes, b: Bytes) -> float:
        return float(np.abs(a / 255 - b / 255).mean())

    def resized(picture: Bytes, size: tuple[int, int]) -> Bytes:
        return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.LANCZOS))

    height, width, _ = photo.shape
    result = unshade.delight(photo)
    shrunk = resized(unshade.delight(resized(photo, (4 * width, 4 * height))), (width, height))
    copies, second = np.tile(photo, (4, 4, 1)), np.s_[height : 2 * height, width : 2 * width]
    darker = unshade.delight(_saved(to_linear(photo / np.float32(255)) / 2))
    return {
        "Albedo error": distance(result, albedo),
        "  of the photo": distance(photo, albedo),
        "  enlarged 4×, then shrunk": distance(shrunk, albedo),
        "  as one of 4 × 4 copies": distance(unshade.delight(copies)[second], albedo),
        "  the same, with full detail": distance(unshade.delight(copies, detail="full")[second], albedo),
        "Change when de-lit again": distance(unshade.delight(result), result),
        "Change a stop darker": distance(darker, _saved(to_linear(result / np.float32(255)) / 2)),
    }


def _saved(light: Picture) -> Bytes:
    return (to_srgb(light).clip(0, 1) * 255).round().astype(np.uint8)


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="rendered surface datasets")
    parser.add_argument("--all", action="store_true", help="score every frame: for a seed that was not trained on")
    args = parser.parse_args()
    splits = ["validation", "train"] if args.all else ["validation"]
    frames = [read_frame(path) for split in splits for path in index(args.data, "surfaces", split)]
    if not frames:
        raise DatasetError("no validation frames of surfaces; render more")
    photos = [_saved(frame["image"]) for frame in frames]
    rows = [steadiness(photo, _saved(frame["albedo"])) for photo, frame in zip(photos, frames, strict=True)]
    print(f"{len(frames)} frames")
    means = {key: np.mean([row[key] for row in rows]) for key in rows[0]}
    for name, value in (maps_table(photos, frames) | means).items():
        print(f"{name:40}{value:8.4f}")


if __name__ == "__main__":
    main()
