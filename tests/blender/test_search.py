"""Which images the button takes for photos."""

import bpy
import pytest
from unshade.blender.nodes.search import photos_in

from tests.support import studio
from tests.support.studio import load, picture, save, shader, tree


@pytest.fixture
def photo():
    return studio.textured_plane(bpy.data.images.new("wall", 4, 4))


def texture(name, is_data=False):
    node = tree().nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new(name, 4, 4, is_data=is_data)
    return node


def node_of(kind, *sources):
    """Each source feeds the input of its position."""
    node = tree().nodes.new(f"ShaderNode{kind}")
    for source, socket in zip(sources, node.inputs, strict=False):
        if source:
            tree().links.new(source.outputs[0], socket)
    return node


def plug(node, socket=None):
    tree().links.new(node.outputs[0], socket or shader().inputs["Base Color"])


def surface():
    return tree().nodes["Material Output"].inputs["Surface"]


def found():
    return [node.image.name for node in photos_in(bpy.context.object.active_material)]


DATA = {
    "non-colour": lambda: texture("dirt", is_data=True),
    "named": lambda: texture("Wall_AO_2K.png.001"),
    "one channel": lambda: node_of("SeparateColor", texture("packed")),
    "ramp": lambda: node_of("ValToRGB", texture("dirt")),
}


@pytest.mark.parametrize("kind", DATA)
def test_a_data_map_that_is_mixed_in_is_never_the_photo(photo, kind):
    plug(node_of("MixRGB", None, DATA[kind](), photo))
    assert found() == ["wall"]
    plug(node_of("MixRGB", None, DATA[kind](), None))
    assert found() == []


@pytest.mark.parametrize("name", ["rough_plaster.jpg", "normal_day_street.jpg", "macao.jpg", "storm.png"])
def test_a_photo_whose_name_holds_such_a_word_is_one(photo, name):
    plug(node_of("MixRGB", texture("blend"), photo, texture(name)))
    assert found() == ["wall", name]


@pytest.mark.parametrize(
    "kind", ["Emission", "BsdfDiffuse", "BsdfToon", "BsdfAnisotropic", "SubsurfaceScattering", None]
)
def test_the_photo_is_found_behind_any_shader(photo, kind):
    plug(node_of("MixShader", texture("blend"), None, node_of(kind, photo) if kind else photo), surface())
    assert found() == ["wall"]


def test_a_glow_counts_only_where_nothing_else_has_a_photo(photo):
    plug(texture("glow"), shader().inputs["Emission Color"])
    plug(node_of("AddShader", shader(), node_of("Emission", texture("lamp"))), surface())
    assert found() == ["wall"]
    tree().nodes.remove(photo)
    assert found() == ["glow", "lamp"]


def test_the_photo_is_found_inside_a_group(photo, tmp_path):
    group = bpy.data.node_groups.new("Textures", "ShaderNodeTree")
    group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    inner, output = group.nodes.new("ShaderNodeTexImage"), group.nodes.new("NodeGroupOutput")
    inner.image = load(save(tmp_path / "floor.png"))
    group.links.new(inner.outputs["Color"], output.inputs[0])
    holder = node_of("Group")
    holder.node_tree = group
    plug(holder)
    bpy.ops.unshade.delight()
    assert output.inputs[0].links[0].from_node.image.name == "floor_albedo"


def test_two_mixed_photos_are_both_de_lit_and_neither_lends_its_relief_to_the_other(photo, tmp_path):
    other = texture("floor")
    photo.image, other.image = load(save(tmp_path / "a.png")), load(save(tmp_path / "b.png", picture(1)))
    plug(node_of("MixRGB", texture("blend"), photo, other))
    for _ in range(2):
        bpy.ops.unshade.delight()
        assert found() == ["a_albedo", "b_albedo"] and not shader().inputs["Normal"].is_linked
        studio.record().strength = 0.5
