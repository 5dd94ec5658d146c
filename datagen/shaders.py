"""The node trees of a frame: for its surfaces, for its sky, and for a finished scan."""

from typing import Any

import bpy
import numpy as np

from . import blender_images
from .mesh import Array
from .shot import Shot

# Written as shader AOVs: Cycles' own Diffuse Color pass is not the base colour.
LABELS = {"albedo": "COLOR", "normal": "COLOR", "height": "VALUE", "roughness": "VALUE"}


def labels_of(shot: Shot) -> dict[str, str]:
    """Every AOV that the shot's surfaces write, and its type."""
    if not shot.scene_labels:
        return LABELS
    return LABELS | {"solid": "VALUE"} | {f"facing{number}": "COLOR" for number in range(len(shot.suns))}


def add_node(tree: Any, kind: str, *inputs: Any, **settings: Any) -> Any:
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for source, socket in zip(inputs, node.inputs, strict=False):
        if isinstance(source, bpy.types.NodeSocket):
            tree.links.new(source, socket)
        else:
            socket.default_value = source
    return node


def _emptied_tree(owner: Any) -> Any:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def surface(image: Any, shot: Shot) -> Any:
    material = bpy.data.materials.new("surface")
    tree = _emptied_tree(material)
    tint = add_node(tree, "Attribute", attribute_name="tint").outputs
    place = add_node(tree, "Attribute", attribute_name="place").outputs["Vector"]
    texture = add_node(tree, "TexImage", place, image=image).outputs
    geometry = add_node(tree, "NewGeometry").outputs
    albedo = add_node(tree, "VectorMath", tint["Color"], texture["Color"], operation="MULTIPLY")
    albedo = add_node(tree, "VectorMath", albedo.outputs[0], (0.9, 0.9, 0.9), operation="MINIMUM")
    labels = {
        "albedo": albedo.outputs[0],
        "normal": geometry["Normal"],
        "height": add_node(tree, "SeparateXYZ", geometry["Position"]).outputs["Z"],
        "roughness": add_node(tree, "Math", tint["Alpha"], texture["Alpha"], operation="MULTIPLY").outputs[0],
    }
    if shot.scene_labels:
        labels["solid"] = add_node(tree, "Math", 1, 0).outputs[0]
        for number, sun in enumerate(shot.suns):  # the albedo under this sun, if nothing were in the way
            towards = sun.direction * sun.strength / np.pi
            cosine = add_node(tree, "VectorMath", labels["normal"], towards, operation="DOT_PRODUCT").outputs["Value"]
            light = add_node(tree, "Math", cosine, 0, operation="MAXIMUM").outputs[0]
            lit = add_node(tree, "VectorMath", labels["albedo"], light, operation="MULTIPLY")
            labels[f"facing{number}"] = lit.outputs[0]
    for name, kind in labels_of(shot).items():
        tree.links.new(labels[name], add_node(tree, "OutputAOV", aov_name=name).inputs[kind.title()])
    bsdf = add_node(tree, "BsdfPrincipled", labels["albedo"])
    bsdf.inputs["Specular IOR Level"].default_value = shot.specular
    tree.links.new(labels["roughness"], bsdf.inputs["Roughness"])
    add_node(tree, "OutputMaterial", bsdf.outputs[0])
    return material


def textured(image: Any) -> Any:
    material = bpy.data.materials.new("scan")
    tree = _emptied_tree(material)
    bsdf = add_node(tree, "BsdfPrincipled", add_node(tree, "TexImage", image=image).outputs["Color"], 0, 1)
    add_node(tree, "OutputMaterial", bsdf.outputs[0])
    return material


def world(sky: Array | None) -> Any:
    """A world lit by an equirectangular sky, or a black one."""
    result = bpy.data.worlds.new("world")
    tree = _emptied_tree(result)
    output = add_node(tree, "OutputWorld")
    result.cycles.sampling_method = "NONE"
    if sky is not None:
        image = blender_images.texture(np.dstack([sky, np.ones(sky.shape[:2])]))
        background = add_node(tree, "Background", add_node(tree, "TexEnvironment", image=image).outputs["Color"])
        tree.links.new(background.outputs[0], output.inputs["Surface"])
        result.cycles.sampling_method, result.cycles.sample_map_resolution = "MANUAL", min(sky.shape[1], 512)
    return result
