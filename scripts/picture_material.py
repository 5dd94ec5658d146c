"""Remake the README's first picture: python scripts/picture_material.py [--photo wall.jpg]

The generator renders a slanted, sunlit wall. The add-on straightens it by its own guess and makes it tile, and Cycles
renders the result, repeated, under another sun.
"""

import argparse
import io
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
import unshade
from mathutils import Vector
from PIL import Image, ImageDraw
from unshade.imaging.encoding import Encoding

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from datagen import lighting, occluders, stage, surfaces
from datagen.frames import read_frame
from datagen.materials.families import FAMILIES
from datagen.materials.fields import Canvas
from datagen.materials.weathering import weathered
from datagen.shot import Camera, Shot

PICTURE = Path(__file__).parents[1] / "docs/images/photo-to-material.jpg"
GAP, CAPTION = 4, 22
PHOTO, PANEL = (1280, 960), (640, 480)
SEED = 0
REPEATS = 2.5  # across the render
SHOWN_MAPS = ("albedo", "normal", "height", "roughness")
BLUE = (25, 205, 255)


def main() -> None:
    parser = argparse.ArgumentParser(description="Remake the README's first picture.")
    parser.add_argument("--photo", type=Path, help="where the wall's photo is kept; it is rendered if it is not there")
    with tempfile.TemporaryDirectory() as folder:
        photo = parser.parse_args().photo or Path(folder, "wall.jpg")
        if not photo.exists():
            photograph(photo)
        bpy.ops.wm.read_homefile(use_empty=True)
        unshade.register()
        bpy.ops.unshade.import_photo(filepath=str(photo), auto_corners=True, seamless=True)
        images = {image.unshade.role: image for image in bpy.data.images}
        panels = {
            "A slanted photo, and the corners that Unshade found": outlined(photo, images["albedo"].unshade.corners),
            "Its maps": maps([images[role] for role in SHOWN_MAPS]),
            "The material, repeated, under another sun": relit(Path(folder, "render.png")),
        }
    picture, left = (
        Image.new("RGB", (sum(each.width + GAP for each in panels.values()) - GAP, CAPTION + PANEL[1]), "white"),
        0,
    )
    for title, panel in panels.items():
        ImageDraw.Draw(picture).text((left + 2, 3), title, "black", font_size=14)
        picture.paste(panel, (left, CAPTION))
        left += panel.width + GAP
    picture.save(PICTURE, quality=80, optimize=True)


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


def outlined(photo: Path, corners: Sequence[float]) -> Image.Image:
    picture = Image.open(photo)
    pen, points = ImageDraw.Draw(picture), np.reshape(corners, (4, 2)).tolist()
    pen.line([*points, points[0]], BLUE, width=6)
    for point in points:
        pen.circle(point, 16, BLUE, "white", width=5)
    return picture.resize(PANEL, Image.Resampling.LANCZOS)


def maps(images: list[bpy.types.Image]) -> Image.Image:
    height = (PANEL[1] + GAP) // len(images) - GAP
    size = round(height * images[0].unshade.aspect), height
    column = Image.new("RGB", (size[0], PANEL[1]), "white")
    for number, image in enumerate(images):
        levels = np.asarray(Image.open(io.BytesIO(image.packed_file.data)))
        tile = Image.fromarray((levels >> 8).astype(np.uint8) if levels.itemsize > 1 else levels)
        column.paste(tile.resize(size, Image.Resampling.LANCZOS), (0, number * (height + GAP)))
    return column


def relit(path: Path) -> Image.Image:
    scene, plane = bpy.context.scene, bpy.context.object
    bpy.context.view_layer.update()
    width = min(plane.dimensions.x, plane.dimensions.y * PANEL[0] / PANEL[1]) * 0.98
    plane.active_material.node_tree.nodes.active.unshade.size = width / REPEATS
    bpy.ops.object.camera_add(location=(0, 0, 5))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    sun = lighting.Sun(elevation=25, azimuth=30)
    bpy.ops.object.light_add(type="SUN", rotation=Vector(sun.direction).to_track_quat("Z", "Y").to_euler())
    bpy.context.object.data.energy = 0.7 * sun.strength
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.24, 0.27, 0.33, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 24, False
    scene.render.resolution_x, scene.render.resolution_y = PANEL
    scene.view_settings.view_transform, scene.render.filepath = "Standard", str(path)
    bpy.ops.render.render(write_still=True)
    return Image.open(path).convert("RGB")


if __name__ == "__main__":
    main()
