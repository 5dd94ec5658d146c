"""Score the shipped relighting on rendered streets with two suns: python -m training.relighting --data DIR

Prints three tables: cross rendering, the reading of the light, and the rendering module alone.
"""

import argparse
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import unshade
from tqdm import tqdm
from unshade.imaging.colour import Linear
from unshade.imaging.encoding import Encoding

from datagen.commands import plain_errors
from datagen.dataset import read_index
from datagen.frames import read_frame, street_under

from .data.depths import FAULTS, field_of_view, spoiled, true_light
from .evaluation import cross_rendering, datasets
from .evaluation.metrics import BRIGHTEST_LIGHT, errors
from .evaluation.street import Street
from .evaluation.table import Table, markdown

Frames: TypeAlias = dict[Path, dict[str, Any]]

BYTES = Encoding(np.dtype(np.uint8), linear=False)


def relight(street: Street, light_from: Linear) -> tuple[Linear, Linear]:
    degrees = float(np.degrees(2 * np.arctan(street.photo.shape[1] / 2 / street.focal[0])))
    light, depth = unshade.light_of(light_from), street.disparity
    return (
        unshade.relight(street.photo, depth, light=light, inverse_depth=True, field_of_view=degrees),
        unshade.render_shading(depth, light, inverse_depth=True, field_of_view=degrees),
    )


def light_errors(frames: Frames) -> str:
    """Overcast frames are left out: they show no sun. The baseline is the mean of the true lights."""
    read, true = [], []
    for path, record in tqdm(frames.items(), disable=None):
        frame = read_frame(path)
        for sun in range(len(record["suns"]) * (record["sky"] != "overcast")):
            read.append(unshade.light_of(BYTES.encode(street_under(frame, record, sun)["image"])))
            true.append(true_light(record, sun))
    if not true:
        return "No frame shows a sun."
    rows = [[f"{len(true)} sunlit pictures", "median angle", "mean angle", "mean error of the share"]]
    truth = np.array(true)
    for name, lights in {"always the mean light": truth.mean(0, keepdims=True), "scene": np.array(read)}.items():
        cosines = (lights[:, :3] * truth[:, :3]).sum(1) / np.linalg.norm(lights[:, :3], axis=1)
        angles, share = np.degrees(np.arccos(cosines.clip(-1, 1))), np.abs(lights - truth)[:, 3:].mean()
        rows.append([name, f"{np.median(angles):.1f}°", f"{angles.mean():.1f}°", f"{share:.3f}"])
    return markdown(rows)


def renderer_errors(frames: Frames) -> Table:
    """With the true light of each frame's first sun."""
    table, rng = Table(), np.random.default_rng(0)
    for path, record in tqdm(frames.items(), disable=None):
        frame, light = read_frame(path), true_light(record, 0)
        truth, valid = street_under(frame, record, 0), frame["sky_mask"] < 0.01
        shadings = {"do nothing": np.ones_like(truth["shading"])}
        for fault in FAULTS:
            depth, inverse = spoiled(frame["depth"], fault, rng)
            shadings[f"{fault} depth"] = unshade.render_shading(
                depth, light, inverse_depth=inverse, field_of_view=field_of_view(record)
            )
        shadings["exact depth, default field of view"] = unshade.render_shading(frame["depth"], light)
        for name, shading in shadings.items():
            table.add(name, "shading", errors(shading, truth["shading"], valid, BRIGHTEST_LIGHT))
    return table


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="rendered streets")
    parser.add_argument("--split", choices=datasets.SPLITS, default="validation", help="default: %(default)s")
    args = parser.parse_args()
    views = datasets.views(args.data, args.split)
    index = {path: record for folder in args.data for path, record in read_index(folder).items()}
    frames = {path: record for path, record in index.items() if args.split in ("all", record["split"])}
    if any(len(record["suns"]) > 1 for record in frames.values()):
        print(cross_rendering.score({"scene": relight}, views), end="\n\n")
    else:
        print("Cross rendering needs each street under two suns; render with --suns 2.\n")
    print(light_errors(frames), renderer_errors(frames), sep="\n\n")


if __name__ == "__main__":
    main()
