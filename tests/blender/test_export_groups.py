"""Exports of a photo that lies inside the user's node groups."""

import bpy
import numpy as np
import pytest
from unshade.imaging.colour import to_srgb

from tests.blender.test_exporters import each_format, export, reimport, state
from tests.support import studio
from tests.support.studio import assert_matches, feeding, load, pixels, save, shader


def new_group(kind):
    """With its Group Output's input."""
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    group.interface.new_socket("Result", in_out="OUTPUT", socket_type=kind)
    return group, group.nodes.new("NodeGroupOutput").inputs[0]


def use(group, socket):
    node = socket.id_data.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    socket.id_data.links.new(node.outputs[0], socket)
    return node


def add_photo(path, socket):
    node = socket.id_data.nodes.new("ShaderNodeTexImage")
    node.image, node.interpolation = load(save(path)), "Closest"
    socket.id_data.links.new(node.outputs["Color"], socket)
    return node


def delight(group):
    bpy.ops.unshade.delight()
    next(node for node in group.nodes if node.label == "Unshade Albedo").unshade.strength = 0.5


@pytest.fixture
def nested(tmp_path):
    """The photo is two groups deep, and its coordinates come from outside."""
    studio.textured_plane(None)
    (inner, inner_exit), (outer, outer_exit) = new_group("NodeSocketColor"), new_group("NodeSocketColor")
    for group in (inner, outer):
        group.interface.new_socket("Vector", socket_type="NodeSocketVector")
    for node in (add_photo(tmp_path / "wall.png", inner_exit), use(inner, outer_exit)):
        node.id_data.links.new(node.id_data.nodes.new("NodeGroupInput").outputs[0], node.inputs[0])
    tree = studio.tree()
    mapping = tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Scale"].default_value = (3, 3, 1)
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], use(outer, shader().inputs["Base Color"]).inputs[0])
    delight(inner)
    return mapping


@each_format
def test_a_photo_in_nested_groups_arrives_with_its_mapping(nested, tmp_path, suffix):
    shown, before = studio.bake(), state()
    export(tmp_path / f"model{suffix}")
    assert state() == before
    reimport(tmp_path / f"model{suffix}")
    feeding().inputs["Vector"].links[0].from_node.vector_type = "POINT"  # the FBX importer inverts any mapping
    assert_matches(to_srgb(studio.bake()), to_srgb(shown))


@pytest.mark.parametrize("suffix", [".obj", ".fbx"])
def test_a_whole_material_in_a_group_arrives(tmp_path, suffix):
    studio.textured_plane(None)
    group, group_exit = new_group("NodeSocketShader")
    group.interface.new_socket("Metallic", socket_type="NodeSocketFloat")
    inner = group.nodes.new("ShaderNodeBsdfPrincipled")
    group.links.new(inner.outputs[0], group_exit)
    group.links.new(group.nodes.new("NodeGroupInput").outputs[0], inner.inputs["Metallic"])
    add_photo(tmp_path / "wall.png", inner.inputs["Base Color"])
    use(group, studio.tree().nodes["Material Output"].inputs["Surface"]).inputs[0].default_value = 0.75
    bpy.ops.unshade.delight()
    maps = {role: pixels(bpy.data.images[f"wall_{role}"]) for role in ("albedo", "roughness", "normal")}
    before = state()
    export(tmp_path / f"model{suffix}")
    assert state() == before
    reimport(tmp_path / f"model{suffix}")
    assert_matches(pixels(feeding().image), maps["albedo"])
    assert_matches(pixels(feeding("Roughness").image), maps["roughness"])
    assert_matches(pixels(feeding("Normal").inputs["Color"].links[0].from_node.image), maps["normal"])
    assert shader().inputs["Metallic"].default_value == pytest.approx(0.75)


def test_export_maps_takes_the_outer_shaders_values_and_warns_only_of_other_nodes(nested, tmp_path, capfd):
    nested.inputs["Scale"].default_value, shader().inputs["Roughness"].default_value = (1, 1, 1), 0.2
    bpy.ops.unshade.export_maps(directory=str(tmp_path), preset="unreal")
    assert "your own nodes" not in capfd.readouterr().out
    assert_matches(pixels(load(tmp_path / "T_wall_BC.png"))[..., :3], to_srgb(studio.bake()))
    assert np.allclose(pixels(load(tmp_path / "T_wall_ORM.png"))[..., 1], 0.2, atol=0.005)

    invert = studio.tree().nodes.new("ShaderNodeInvert")
    studio.tree().links.new(feeding().outputs[0], invert.inputs["Color"])
    studio.tree().links.new(invert.outputs[0], shader().inputs["Base Color"])
    bpy.ops.unshade.export_maps(directory=str(tmp_path), preset="unreal")
    assert "your own nodes for the colour" in capfd.readouterr().out
