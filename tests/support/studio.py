"""Photos, materials and renders for the tests of the add-on."""

from pathlib import Path

import bpy
import numpy as np
import OpenEXR
import pyvips
import unshade
from unshade.cli.command import main
from unshade.imaging.colour import to_linear

WIDTH, HEIGHT = 96, 64
ACES_SRGB = "sRGB - Texture"
SAMPLE = Path(unshade.__file__).parent / "samples" / "sample.jpg"


def picture(number=0):
    """A small part of the sample, half in shadow, as sRGB floats. Each number gives another part."""
    image = pyvips.Image.thumbnail(str(SAMPLE), 256).crop(40 * number, 20 * number, WIDTH, HEIGHT)
    rows, columns = np.indices((HEIGHT, WIDTH))
    shadow = np.interp(columns + rows / 2 - 0.7 * WIDTH, [-2, 2], [1, 0.55])
    return np.rint(image.numpy() * shadow[..., None]).astype(np.float32) / 255


def with_alpha(colour):
    alpha = np.clip(np.linspace(-0.3, 2, WIDTH, dtype=np.float32), 0, 1)
    return np.dstack([colour, np.broadcast_to(alpha, (HEIGHT, WIDTH))])


def save(path, values=None, bits=8):
    values = picture() if values is None else values
    if path.suffix == ".exr":
        light = to_linear(values[..., :3]) * 2
        if values.shape[2] == 4:
            light = np.dstack([light * values[..., 3:], values[..., 3]])
        OpenEXR.File({}, {"RGBA"[: light.shape[2]]: light.astype(f"float{max(bits, 16)}")}).write(str(path))
    else:
        samples = np.rint(values * (2**bits - 1)).astype(f"uint{bits}")
        pyvips.Image.new_from_array(samples, interpretation="auto").write_to_file(str(path))
    return path


def load(path):
    image = bpy.data.images.load(str(path))
    settings = image.colorspace_settings
    # An ACES config names no default for photos, so its users choose this by hand.
    if not str(path).endswith(".exr") and ACES_SRGB in settings.bl_rna.properties["name"].enum_items:
        settings.name = ACES_SRGB
    return image


def pixels(image):
    """As Blender holds them, but top row first."""
    return np.array(image.pixels[:], np.float32).reshape(image.size[1], image.size[0], 4)[::-1]


def paint(image, values):
    rgba = values if values.shape[2] == 4 else np.dstack([values, np.ones(values.shape[:2])])
    image.pixels.foreach_set(rgba[::-1].astype(np.float32).ravel())
    image.update()


def command_line_albedo(path, *options):
    output = path.with_name(f"{path.stem}-expected{'.exr' if path.suffix == '.exr' else '.png'}")
    assert main([str(path), "-o", str(output), *options]) == 0
    return pixels(load(output))


def assert_matches(actual, expected):
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).mean() < 0.5 / 255


def textured_plane(image):
    """A new active plane whose material has `image` in Base Color. Returns the Image Texture node."""
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.active_material = material = bpy.data.materials.new("Material")
    if not material.node_tree:
        material.use_nodes = True
    node = tree().nodes.new("ShaderNodeTexImage")
    node.image, node.location = image, (shader().location.x - 300, shader().location.y)
    tree().links.new(node.outputs["Color"], shader().inputs["Base Color"])
    return node


def pixel_plane(image):
    """One whose bake gives the image's own pixels."""
    node = textured_plane(image)
    node.interpolation = "Closest"
    return node


def tree():
    return bpy.context.object.active_material.node_tree


def shader():
    return tree().nodes["Principled BSDF"]


def feeding(name="Base Color"):
    return shader().inputs[name].links[0].from_node


def delit(image, **options):
    textured_plane(image)
    assert bpy.ops.unshade.delight(**options) == {"FINISHED"}
    assert feeding().image != image
    return feeding().image


def inventory():
    """All that a run can add or rewire."""
    blocks = (*bpy.data.images, *bpy.data.materials, *bpy.data.objects, *bpy.data.meshes, *bpy.data.node_groups)
    trees = [material.node_tree for material in bpy.data.materials]
    return (
        sorted(block.name for block in blocks),
        sorted((node.name, *node.location) for each in trees for node in each.nodes),
        sorted((link.from_node.name, link.to_node.name, link.to_socket.name) for each in trees for link in each.links),
    )


def bake(width=WIDTH, height=HEIGHT, socket="Base Color"):
    """What Cycles sees in that input of the active plane's shader, in linear light, top row first."""
    bpy.context.scene.render.engine = "CYCLES"
    bpy.context.scene.cycles.samples = 1
    shader().inputs["Emission Strength"].default_value = 1
    link = tree().links.new(shader().inputs[socket].links[0].from_socket, shader().inputs["Emission Color"])
    target = tree().nodes.new("ShaderNodeTexImage")
    target.image = image = bpy.data.images.new("Baked", width, height, float_buffer=True)
    tree().nodes.active = target
    bpy.ops.object.bake(type="EMIT", margin=0)
    baked = pixels(image)[..., :3]
    tree().nodes.remove(target)
    tree().links.remove(link)
    bpy.data.images.remove(image)
    return baked


def record():
    """The panel's controls for the active material."""
    return next(node for node in tree().nodes if node.type == "TEX_IMAGE" and node.unshade.role == "albedo").unshade


def mask_left_half():
    """Painted and not saved, as after a brush stroke."""
    bpy.ops.unshade.paint_mask()
    mask = tree().nodes.active.image
    mask.generated_width, mask.generated_height = WIDTH, HEIGHT
    paint(mask, np.broadcast_to((np.arange(WIDTH) >= WIDTH / 2)[:, None], (HEIGHT, WIDTH, 3)))
