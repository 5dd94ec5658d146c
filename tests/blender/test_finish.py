"""The Finish sub-panel's controls, and a result whose shape is not the photo's."""

import bpy
import numpy as np
import pytest
from unshade.imaging.colour import to_srgb
from unshade.maps import HEIGHT_RANGE

from tests.support import studio
from tests.support.studio import HEIGHT, WIDTH, assert_matches, feeding, load, pixels, record, save, shader, tree

ASPECT = WIDTH / HEIGHT


@pytest.fixture
def path(tmp_path):
    return save(tmp_path / "wall.png")


@pytest.fixture
def original(path):
    return studio.pixel_plane(load(path))


def repeats():
    return tree().nodes["Mapping"].inputs["Scale"].default_value[:2]


def displacement():
    return tree().nodes["Displacement"].inputs["Scale"].default_value


def textures():
    return [node for node in tree().nodes if node.type == "TEX_IMAGE"]


def test_an_import_has_a_mapping_node_that_all_maps_follow(path):
    bpy.ops.unshade.import_photo(filepath=str(path))
    assert {node.inputs["Vector"].links[0].from_node for node in textures()} == {tree().nodes["Mapping"]}
    assert repeats() == (1, 1) and record().size == pytest.approx(2, rel=0.02)
    record().size = 0.5
    assert repeats() == pytest.approx((4, 4), rel=0.02) and displacement() == pytest.approx(HEIGHT_RANGE * 0.5)


def test_the_size_is_in_metres_and_in_true_proportions_on_a_stretched_object(original):
    bpy.context.object.scale = (3, 1, 1)
    own = tree().nodes.new("ShaderNodeTexImage")
    bpy.ops.unshade.delight()
    record().size = 1.5
    assert repeats() == pytest.approx((6 / 1.5, 2 / (1.5 / ASPECT)))
    assert own.inputs["Vector"].is_linked and all(node.inputs["Vector"].is_linked for node in textures())
    assert record().size == pytest.approx(1.5) and displacement() == pytest.approx(HEIGHT_RANGE * 1.5)
    bpy.context.object.scale *= 2
    bpy.context.view_layer.update()
    assert record().size == pytest.approx(3)


def test_a_second_click_follows_the_mapping_and_keeps_the_depth(original):
    bpy.ops.unshade.delight()
    record().size, record().depth = 1, 3
    assert feeding("Normal").inputs["Strength"].default_value == 3
    assert displacement() == pytest.approx(3 * HEIGHT_RANGE)
    scale = tree().nodes["Mapping"].inputs["Scale"]
    scale.default_value = [4 * value for value in scale.default_value]
    bpy.ops.unshade.delight()
    assert (record().size, record().depth, displacement()) == pytest.approx((0.25, 3, 3 * HEIGHT_RANGE / 4))


def test_a_second_click_sets_the_normal_map_aside_while_the_photo_is_turned(original):
    for angle in (0, 1, 0):
        original.texture_mapping.rotation = (0, 0, angle)
        bpy.ops.unshade.delight()
        assert shader().inputs["Normal"].is_linked == (angle == 0)
    assert getattr(feeding("Normal"), "base", "ORIGINAL") == "ORIGINAL"


@pytest.mark.parametrize("on_plane", [False, True])
def test_a_square_result_is_not_stretched(path, on_plane):
    if on_plane:
        bpy.ops.mesh.primitive_plane_add()
    bpy.ops.unshade.import_photo(filepath=str(path), square=True, size=64)
    bpy.context.view_layer.update()
    width, height = np.divide(bpy.context.object.dimensions[:2], repeats())
    assert feeding().image.size[:] == (64, 64) and width / height == pytest.approx(ASPECT, rel=0.02)
    assert max(repeats()) == pytest.approx(1)


def test_the_roughness_range_and_the_brightness_are_live_and_leave_no_node_behind(original):
    bpy.ops.unshade.delight()
    before, roughness, colour = studio.inventory()[2], studio.bake(socket="Roughness"), studio.bake()
    controls = record()
    controls.roughness_min, controls.roughness_max, controls.brightness = 0.2, 0.6, 0.5
    assert_matches(studio.bake(socket="Roughness"), 0.2 + 0.4 * roughness)
    assert_matches(studio.bake(), colour / 2)
    controls.brightness = 4
    assert studio.bake().max() == pytest.approx(1)
    controls.roughness_min, controls.roughness_max, controls.brightness = 0, 1, 1
    assert studio.inventory()[2] == before


def test_occlusion_reaches_no_shader(original):
    bpy.ops.unshade.delight()
    (link,) = next(node for node in textures() if node.unshade.role == "ao").outputs["Color"].links
    assert link.to_node.node_tree.name == "glTF Material Output" and not link.to_node.outputs


def test_strength_blends_with_the_photo_as_it_was_cut_and_with_the_original_again(original):
    before = pixels(original.image)
    bpy.ops.unshade.delight(whole_material=False)
    record().strength = 0
    bpy.ops.unshade.delight(whole_material=False, corners=(10, 5, 74, 5, 74, 53, 10, 53))
    cut = bpy.data.images["wall_photo"]
    assert cut.size[0] < WIDTH
    assert_matches(to_srgb(studio.bake(*cut.size)), pixels(cut)[..., :3])
    assert original.image.name == "wall.png" and np.array_equal(pixels(original.image), before)
    bpy.ops.unshade.delight(whole_material=False, corners=(0,) * 8)
    assert_matches(to_srgb(studio.bake()), before[..., :3])
    assert "wall_photo" not in bpy.data.images


def test_another_material_of_the_same_photo_follows_a_new_cut_and_a_new_model(original):
    bpy.ops.unshade.delight()
    record().strength = 0
    first = bpy.context.object
    studio.textured_plane(original.image)
    for options in ({"corners": (10, 5, 74, 5, 74, 53, 10, 53)}, {"model": "scene"}):
        bpy.ops.unshade.delight(**options)
    bpy.context.object.select_set(False)
    first.select_set(True)
    bpy.context.view_layer.objects.active = first
    roles = {node.unshade.role for node in textures()}
    assert roles == {"photo", "prepared", "albedo", "shading", "shadow"}
    cut = bpy.data.images["wall_photo"]
    assert_matches(to_srgb(studio.bake(*cut.size)), pixels(cut)[..., :3])
