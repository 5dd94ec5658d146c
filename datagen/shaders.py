"""The two node trees that every frame uses: one for surfaces, one for the sky."""

from typing import Any

import bpy
import numpy as np

from . import blender_images
from .mesh import Array

# Written as shader AOVs: Cycles' own Diffuse Color pass is not the base colour.
LABELS = {"albedo": "COLOR", "normal": "COLOR", "height": "VALUE", "roughness": "VALUE"}


def _node(tree: Any, kind: str, *inputs: Any, **settings: Any) -> Any:
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for source, socket in zip(inputs, node.inputs, strict=False):
        tree.links.new(source, socket)
    return node


def _emptied_tree(owner: Any) -> Any:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def surface(image: Any, specular: float) -> Any:
    material = bpy.data.materials.new("surface")
    tree = _emptied_tree(material)
    tint = _node(tree, "Attribute", attribute_name="tint").outputs
    place = _node(tree, "Attribute", attribute_name="place").outputs["Vector"]
    texture = _node(tree, "TexImage", place, image=image).outputs
    geometry = _node(tree, "NewGeometry").outputs
    albedo = _node(tree, "VectorMath", tint["Color"], texture["Color"], operation="MULTIPLY")
    albedo = _node(tree, "VectorMath", albedo.outputs[0], operation="MINIMUM")
    albedo.inputs[1].default_value = (0.9, 0.9, 0.9)
    labels = {
        "albedo": albedo.outputs[0],
        "normal": geometry["Normal"],
        "height": _node(tree, "SeparateXYZ", geometry["Position"]).outputs["Z"],
        "roughness": _node(tree, "Math", tint["Alpha"], texture["Alpha"], operation="MULTIPLY").outputs[0],
    }
    for name, socket in labels.items():
        aov = _node(tree, "OutputAOV", aov_name=name)
        tree.links.new(socket, aov.inputs["Color" if LABELS[name] == "COLOR" else "Value"])
    bsdf = _node(tree, "BsdfPrincipled", labels["albedo"])
    bsdf.inputs["Specular IOR Level"].default_value = specular
    tree.links.new(labels["roughness"], bsdf.inputs["Roughness"])
    _node(tree, "OutputMaterial", bsdf.outputs[0])
    return material


def world(sky: Array | None) -> Any:
    """A world lit by an equirectangular sky, or a black one."""
    result = bpy.data.worlds.new("world")
    tree = _emptied_tree(result)
    output = _node(tree, "OutputWorld")
    result.cycles.sampling_method = "NONE"
    if sky is not None:
        image = blender_images.texture(np.dstack([sky, np.ones(sky.shape[:2])]))
        background = _node(tree, "Background", _node(tree, "TexEnvironment", image=image).outputs["Color"])
        tree.links.new(background.outputs[0], output.inputs["Surface"])
        result.cycles.sampling_method, result.cycles.sample_map_resolution = "MANUAL", min(sky.shape[1], 512)
    return result
