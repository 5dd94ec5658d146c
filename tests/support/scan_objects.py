"""The ball of support/scans.py, as objects in Blender."""

import bpy
import numpy as np
import pyvips
from unshade.blender.nodes.wiring import new_material

from . import studio


def new_object(points, triangles, uv=None, name="Scan"):
    """Active, and selected along with those before it."""
    used, triangles = np.unique(triangles.ravel(), return_inverse=True)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points[used].tolist(), [], triangles.reshape(-1, 3).tolist())
    if uv is not None:
        mesh.uv_layers.new().uv.foreach_set("vector", np.float32(uv[used][triangles]).ravel())
    item = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(item)
    bpy.context.view_layer.objects.active = item
    item.select_set(True)
    return item


def image_of(pixels, path):
    pyvips.Image.new_from_array(pixels, interpretation="srgb").write_to_file(str(path))
    return studio.load(path)


def dress(item, image):
    item.data.materials.append(new_material("Scan", image, has_alpha=False)[0])
    return item


def textured(ball, folder):
    return dress(new_object(ball.points, ball.triangles, ball.uv), image_of(ball.pixels, folder / "texture.png"))


def vertex_coloured(ball, domain="POINT", kind="BYTE_COLOR"):
    item = new_object(ball.points, ball.triangles)
    colours = ball.colours(ball.points if domain == "POINT" else ball.points[ball.triangles.ravel()])
    attribute = item.data.color_attributes.new("Col", kind, domain)
    attribute.data.foreach_set("color", np.float32(np.column_stack([colours, np.ones(len(colours))])).ravel())
    item.data.color_attributes.active_color_name = item.data.color_attributes.default_color_name = "Col"
    return item


def shown_texture(item, slot=0):
    """The image in Base Color."""
    shader = next(node for node in item.data.materials[slot].node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return shader.inputs["Base Color"].links[0].from_node.image


def levels(image):
    return np.rint(studio.pixels(image)[..., :3] * 255).astype(np.uint8)


def colours(item, name=None):
    """Linear RGB, by default of the attribute that renders show."""
    attribute = item.data.color_attributes[name or item.data.color_attributes.default_color_name]
    return np.array([element.color[:3] for element in attribute.data])
