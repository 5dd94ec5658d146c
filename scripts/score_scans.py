"""De-light the generator's scans, score them against their true albedo, and draw the manual's picture.

python -m datagen.launch scans --out DIR --count 18 --size 768
python -m scripts.score_scans DIR
"""

from pathlib import Path

import bpy
import numpy as np
import unshade
from unshade.blender.properties import map_of
from unshade.blender.scans import files
from unshade.blender.scans.attributes import read
from unshade.blender.scans.colouring import slots_of
from unshade.imaging.colour import Linear, to_linear, to_srgb
from unshade.scans.rays import RayCaster
from unshade.scans.scan import Floats, perpendiculars, unit, uv_areas

from datagen.dataset import read_index
from datagen.frames import read_frame

from . import sheets

SAMPLES = 50_000
SIDE = 300


def main() -> None:
    parser = sheets.parser_for(__doc__.splitlines()[0])
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="score these frames (default: all)")
    parser.add_argument("--draw", type=int, nargs="+", default=(), metavar="N", help="put these in scans.jpg")
    given = parser.parse_args()
    unshade.register()
    rows = []
    for path, record in read_index(given.folder).items():
        if given.only and int(path.stem) not in given.only:
            continue
        points, uv, textures = delit(path)
        kind = f"{record['shape']:13}{record['paint']:10}{record['light']:9}{'low poly' * record['low_poly']:9}"
        print(f"frame {int(path.stem):3}  {kind}{figures(uv, *textures.values())}", flush=True)
        if int(path.stem) in given.draw:
            azimuth = np.radians(record["suns"][0]["azimuth"] + 100)
            rows.append(views(points, uv, textures, unit(np.array([np.cos(azimuth), np.sin(azimuth), 0.7]))))
    unshade.unregister()
    if rows:
        sheets.sheet(rows, (SIDE, SIDE)).save(given.out / "scans.jpg", quality=85)


def delit(frame: Path) -> tuple[Floats, Floats, dict[str, Linear]]:
    """The corners of the scan's triangles, their UVs, and its textures."""
    files.read(frame.with_suffix(".glb"))
    bpy.ops.unshade.delight_scan()
    (item,) = bpy.context.scene.objects
    mesh, target = item.data, slots_of(item)[0].target
    assert target
    points = read(mesh.vertices, "co", 3)[read(mesh.loops, "vertex_index", 1, np.int32)].reshape(-1, 3, 3)
    before, after = (
        to_linear(np.array(image.pixels[:], np.float32).reshape(*image.size, 4)[::-1, :, :3])
        for image in (target.photo, map_of(target.photo, "albedo"))
        if image
    )
    textures = {"Scan": before, "De-lit": after, "True albedo": read_frame(frame)["albedo"]}
    return points, read(mesh.uv_layers[0].uv, "vector", 2).reshape(-1, 3, 2), textures


def looked_up(texture: Linear, uv: Floats, weights: Floats) -> Floats:
    u, v = np.einsum("nc,nci->in", weights, uv).clip(0, 0.99999) * len(texture)
    return texture[::-1][v.astype(int), u.astype(int)]  # type: ignore[no-any-return]


def figures(uv: Floats, *textures: Linear) -> str:
    """In sRGB, at random places on the surface."""
    rng, areas = np.random.default_rng(0), np.abs(uv_areas(uv)).astype(np.float64)
    places = uv[rng.choice(len(uv), SAMPLES, p=areas / areas.sum())], rng.dirichlet(np.ones(3), SAMPLES)
    before, after, truth = (to_srgb(looked_up(texture, *places)) for texture in textures)
    left, given = (np.abs(each * truth.mean() / each.mean() - truth).mean() for each in (after, before))
    if given < 1 / 255:
        return f"change {np.abs(after - before).mean():.3f}"
    true_tones, tones = (np.log(each.mean(1) + 0.02) for each in (truth, after))
    markings = np.polyfit(true_tones, tones, 1)[0]
    return f"error {left / given:.2f}  markings {markings:.2f}"


def views(points: Floats, uv: Floats, textures: dict[str, Linear], direction: Floats) -> dict[str, Linear]:
    """Unlit, at twice the size that they are shown at."""
    axes, points = perpendiculars(direction) * [[1], [-1]], points.reshape(-1, 3)
    low, high = (points @ axes.T).min(0), (points @ axes.T).max(0)
    steps = np.linspace(-0.52, 0.52, 2 * SIDE) * (high - low).max()
    origins = (np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) + (low + high) / 2) @ axes + 5 * direction
    hits = RayCaster(points, np.arange(len(points)).reshape(-1, 3)).cast(origins, -direction)
    pictures = np.ones((len(textures), len(origins), 3), np.float32)
    for picture, texture in zip(pictures, textures.values(), strict=True):
        picture[hits.is_hit] = looked_up(texture, uv[hits.triangle], hits.weights)
    return dict(zip(textures, pictures.reshape(-1, 2 * SIDE, 2 * SIDE, 3), strict=True))


if __name__ == "__main__":
    main()
