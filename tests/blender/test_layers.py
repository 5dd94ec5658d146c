"""The scene model's layers and their sliders."""

import bpy
import numpy as np
import pytest
import unshade
from PIL import Image
from unshade.imaging.colour import to_linear, to_srgb

from tests.support import studio
from tests.support.studio import assert_matches, feeding, load, picture, pixels, save, shader, tree


@pytest.fixture
def original(tmp_path):
    return studio.pixel_plane(load(save(tmp_path / "street.png")))


def slide(node, shadow, shading, colour=(1, 1, 1)):
    node.inputs["Shadow Strength"].default_value = shadow
    node.inputs["Shading Strength"].default_value = shading
    node.inputs["Light Color"].default_value = (*colour, 1)


def test_the_sliders_go_from_the_albedo_to_the_photo(original):
    layers = unshade.decompose(np.rint(picture() * 255).astype(np.uint8), model="scene")
    albedo = to_linear(layers["albedo"] / np.float32(255))
    assert np.abs(to_srgb(albedo) - picture()).mean() > 2 / 255
    bpy.ops.unshade.delight(model="scene")
    assert not shader().inputs["Normal"].is_linked
    assert_matches(to_srgb(studio.bake()), to_srgb(albedo))
    slide(feeding(), 1, 1)
    assert_matches(to_srgb(studio.bake()), picture())
    slide(feeding(), 0.3, 0.8, (1, 0.5, 0.25))
    assert_matches(studio.bake(), albedo * layers["shadow"] ** 0.3 * layers["shading"] ** 0.8 * (1, 0.5, 0.25))


def test_a_second_click_keeps_the_sliders_and_the_panels_choice_is_saved(original, tmp_path):
    bpy.context.scene.unshade.model = "scene"
    bpy.ops.unshade.delight()
    slide(feeding(), 0.5, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    before = studio.inventory()
    bpy.ops.unshade.delight()
    assert studio.inventory() == before and feeding().inputs["Shadow Strength"].default_value == 0.5


@pytest.mark.parametrize("strength", [1, 0.5])
def test_changing_the_model_leaves_nothing_of_the_other(original, strength):
    def contents():
        links = sorted((link.from_node.label, link.to_node.type, link.to_socket.name) for link in tree().links)
        return sorted(bpy.data.images.keys()), len(tree().nodes), links

    bpy.ops.unshade.delight()
    record = feeding().unshade
    record.strength = strength
    before = contents()
    bpy.ops.unshade.delight(model="scene")
    assert sorted(image.unshade.role for image in bpy.data.images) == ["", "albedo", "shading", "shadow"]
    bpy.ops.unshade.delight(model="surface")
    assert contents() == before


def test_show_original_passes_over_the_layers(original):
    bpy.ops.unshade.delight(model="scene")
    layers, record = feeding(), tree().nodes.active.unshade
    slide(layers, 0, 0, (1, 0, 0))
    record.show_photo = True
    assert_matches(to_srgb(studio.bake()), picture())
    record.show_photo = False
    assert feeding() == layers


def test_the_model_sees_a_portrait_photo_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(save(tmp_path / "a.png")).save(tmp_path / "a.jpg", exif=exif)
    studio.textured_plane(load(tmp_path / "a.jpg"))
    bpy.ops.unshade.delight(model="scene")
    expected = studio.command_line_albedo(tmp_path / "a.jpg", "--model", "scene")
    assert_matches(np.rot90(pixels(bpy.data.images["a_albedo"]), -1), expected)
