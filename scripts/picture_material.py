"""Remake the README's first picture: python scripts/picture_material.py [--photo wall.jpg]

The generator renders a slanted, sunlit wall. The add-on straightens it by its own guess and makes it tile, and Cycles
renders the result, repeated, under another sun.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from unshade.imaging.encoding import Encoding

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from datagen import lighting, occluders, stage, surfaces
from datagen.frames import read_frame
from datagen.materials.families import FAMILIES
from datagen.materials.fields import Canvas
from datagen.materials.weathering import weathered
from datagen.shot import Camera, Shot

PICTURE = Path(__file__).parents[1] / "docs/images/photo-to-material.jpg"
PHOTO, PANEL = (1280, 960), (720, 540)
SEED = 0


def photograph(path: Path) -> None:
    rng = np.random.default_rng(SEED)
    canvas = Canvas(1024, rng)
    wall = weathered(canvas, FAMILIES["brick"](canvas))
    sun = lighting.Sun(elevation=33, azimuth=125, width=0.8)
    shot = Shot(
        meshes=[surfaces.ground(wall, 1100, span=1.9)],
        camera=Camera([-0.08, 0.3, 0.95], [0.5, 0.5, 0], focal=0.95, roll=3),
        sky=lighting.exposed(lighting.generated_sky("coloured", rng)),
        suns=[sun],
        sun_share=0.7,
        specular=0.3,
        occluders={0: occluders.occluder("poles", sun, rng)},
    )
    with tempfile.TemporaryDirectory() as folder:
        stage.render_together(shot, Path(folder, "frame.exr"), PHOTO, samples=4)
        light = read_frame(Path(folder, "frame.exr"))["image"]
    Image.fromarray(Encoding(np.dtype(np.uint8), linear=False).encode(light.clip(0, 1))).save(path, quality=95)
