"""Render Unshade's material under a new sun, beside the true one: python scripts/relight_material.py FRAME.exr … -o OUT

Each frame of the generator gives a row: the photo; the material that Import and De-light makes of it; the same nodes
with the frame's true maps; and the generator's own render. All but the photo are under the frame's second sun.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import pyvips
import unshade
from mathutils import Vector
from numpy.typing import NDArray
from unshade.imaging.colour import to_srgb
from unshade.maps import HEIGHT_RANGE

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from datagen.frames import read_frame
from datagen.shot import Camera

Array = NDArray[np.float32]
SUN_SHARE = 0.75


def main() -> None:
    parser = argparse.ArgumentParser(description="Render Unshade's material under a new sun, beside the true one.")
    parser.add_argument("frames", nargs="+", type=Path, metavar="FRAME.exr", help="surfaces with at least two suns")
    parser.add_argument("-o", "--output", required=True, help="the picture to write")
    parser.add_argument("--samples", type=int, default=24, help="default: 24")
    options = parser.parse_args()
    unshade.register()
    with tempfile.TemporaryDirectory() as folder:
        rows = [np.hstack(row(path, Path(folder), options.samples)) for path in options.frames]
    save(np.vstack(rows), options.output)


def row(path: Path, folder: Path, samples: int) -> list[Array]:
    frame, record = read_frame(path), json.loads(path.with_suffix(".json").read_bytes())
    if "span" not in record or "sun1" not in frame:
        sys.exit(f"{path} is not a surface with two suns; render one with datagen/render.py --suns 2")
    rotation = Camera(**record["camera"]).rotation
    bpy.ops.wm.read_homefile(use_empty=True)
    photo, reference = (frame[sun] * SUN_SHARE + frame["sky"] * (1 - SUN_SHARE) for sun in ("sun0", "sun1"))
    save(photo, str(folder / "photo.png"))
    bpy.ops.unshade.import_photo(filepath=str(folder / "photo.png"))
    set_stage(record, rotation, len(photo), samples)
    ours = render(folder)

    height = (frame["height"] - frame["height"].mean()) / record["span"] / HEIGHT_RANGE + 0.5
    normal = frame["normal"] @ rotation / 2 + 0.5
    replace_maps({"albedo": frame["albedo"], "roughness": frame["roughness"], "normal": normal, "height": height})
    true = render(folder)
    errors = (np.abs(to_srgb(each.clip(0, 1)) - to_srgb(reference.clip(0, 1))).mean() for each in (ours, true))
    print("{}: mean sRGB error {:.3f} with Unshade's maps, {:.3f} with the true ones".format(path.name, *errors))
    return [photo, ours, true, reference]


def set_stage(record: dict[str, Any], rotation: Array, size: int, samples: int) -> None:
    """The plane faces a camera without perspective, so the lights are in the frame's camera axes."""
    scene = bpy.context.scene
    shader = bpy.context.object.active_material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Specular IOR Level"].default_value = record["specular"]
    bpy.ops.object.camera_add(location=(0, 0, 5))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2

    elevation, azimuth, width = np.radians([record["suns"][1][key] for key in ("elevation", "azimuth", "width")])
    towards = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    bpy.ops.object.light_add(type="SUN", rotation=Vector(towards @ rotation).to_track_quat("Z", "Y").to_euler())
    bpy.context.object.data.energy, bpy.context.object.data.angle = SUN_SHARE * np.pi / np.sin(elevation), width
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = [1 - SUN_SHARE] * 4

    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
    scene.cycles.filter_width = 1  # the maps have been filtered once already
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.image_settings.file_format = "OPEN_EXR"


def replace_maps(maps: dict[str, Array]) -> None:
    for role, values in maps.items():
        rgba = np.ones((*values.shape[:2], 4), np.float32)
        rgba[..., :3] = np.atleast_3d(values)
        image = bpy.data.images.new(role, *rgba.shape[1::-1], float_buffer=True, is_data=True)
        image.pixels.foreach_set(rgba[::-1].ravel())
        bpy.data.images[f"photo_{role}"].user_remap(image)


def render(folder: Path) -> Array:
    bpy.context.scene.render.filepath = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(str(folder / "render.exr"))
    return np.array(image.pixels[:], np.float32).reshape(image.size[1], -1, 4)[::-1, :, :3]


def save(light: Array, path: str) -> None:
    pixels = np.rint(to_srgb(light.clip(0, 1)) * 255).astype(np.uint8)
    pyvips.Image.new_from_array(pixels, interpretation="srgb").write_to_file(path, Q=80)


if __name__ == "__main__":
    main()
