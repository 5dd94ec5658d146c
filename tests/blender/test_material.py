"""What the button does to a material."""

import shutil
from itertools import combinations

import bpy
import numpy as np
import pytest
import unshade
from unshade.blender.nodes.layout import position
from unshade.imaging.colour import to_srgb

from tests.support import studio
from tests.support.studio import HEIGHT, WIDTH, assert_matches, feeding, load, picture, pixels, save, shader, tree


@pytest.fixture
def path(tmp_path):
    return save(tmp_path / "wall.png")


@pytest.fixture
def original(path):
    return studio.pixel_plane(load(path))


def add(kind, location=(0, 0)):
    node = tree().nodes.new(kind)
    node.location = location
    return node


def test_the_result_takes_the_originals_place_and_settings(original):
    mapping, hue = add("ShaderNodeMapping", (-600, 0)), add("ShaderNodeHueSaturation", (0, 600))
    tree().links.new(mapping.outputs[0], original.inputs["Vector"])
    tree().links.new(original.outputs["Color"], hue.inputs["Color"])
    tree().links.new(hue.outputs[0], shader().inputs["Base Color"])
    tree().links.new(original.outputs["Alpha"], shader().inputs["Alpha"])
    original.extension, original.projection, original.projection_blend = "MIRROR", "BOX", 0.25
    original.texture_mapping.scale = (2, 3, 1)
    before = pixels(original.image)
    bpy.ops.unshade.delight()

    albedo = hue.inputs["Color"].links[0].from_node
    assert albedo.image.name == "wall_albedo" and feeding("Alpha") == albedo and feeding() == hue
    assert albedo.inputs["Vector"].links[0].from_node == mapping
    assert (albedo.interpolation, albedo.extension, albedo.projection) == ("Closest", "MIRROR", "BOX")
    assert albedo.projection_blend == 0.25 and albedo.texture_mapping.scale[:] == (2, 3, 1)
    assert original.inputs["Vector"].is_linked and np.array_equal(pixels(original.image), before)


@pytest.mark.parametrize("model", ["surface", "scene"])
def test_new_nodes_cover_no_others_and_flow_left_to_right(original, model):
    original.parent = add("NodeFrame", (-50, 70))
    add("ShaderNodeTexImage", (position(original).x, position(original).y - 300))
    bpy.ops.unshade.delight(model=model)
    bpy.ops.unshade.paint_mask()
    studio.record().roughness_min = 0.5
    nodes = [node for node in tree().nodes if node.type != "FRAME"]
    for left, right in combinations(sorted(nodes, key=lambda node: position(node).x), 2):
        dx, dy = position(right) - position(left)
        upper = left if dy < 0 else right
        height = 40 if upper.hide else 280 if upper.type == "TEX_IMAGE" else 100 if upper.type == "GROUP" else 170
        assert dx >= left.width or abs(dy) >= height, (left.name, right.name)
    assert all(position(link.from_node).x + link.from_node.width < position(link.to_node).x for link in tree().links)


def test_a_second_click_updates_from_the_photo(original, tmp_path):
    bpy.ops.unshade.delight()
    feeding().unshade.strength = 0.5
    original.name = "Renamed"
    studio.paint(original.image, picture(1))
    before = studio.inventory()
    bpy.ops.unshade.delight()
    assert studio.inventory() == before
    assert feeding().inputs["Strength"].default_value == 0.5
    expected = studio.command_line_albedo(save(tmp_path / "b.png", picture(1)))
    assert_matches(pixels(bpy.data.images["wall_albedo"]), expected)


def test_a_second_click_after_the_original_node_is_deleted(original):
    bpy.ops.unshade.delight()
    first = pixels(feeding().image)
    tree().nodes.remove(original)
    before = studio.inventory()
    bpy.ops.unshade.delight()
    assert studio.inventory() == before and np.array_equal(pixels(feeding().image), first)


@pytest.mark.parametrize("saved", [False, True])
def test_a_second_click_keeps_paint_on_the_result(original, saved, tmp_path):
    bpy.ops.unshade.delight()
    studio.paint(feeding().image, picture(2))
    if saved:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "retouched.blend"))
    bpy.ops.unshade.delight()
    assert feeding().image.name == "wall_albedo"
    assert_matches(pixels(bpy.data.images["wall_albedo (painted)"])[..., :3], picture(2))


def test_a_duplicate_of_the_original_node_gets_a_result_of_its_own(original, tmp_path):
    bpy.ops.unshade.delight()
    first = feeding()
    copy = add("ShaderNodeTexImage", first.location)
    copy.image = load(save(tmp_path / "floor.png", picture(1)))
    for field in ("format", "role", "key"):
        setattr(copy.unshade, field, getattr(original.unshade, field))
    tree().links.new(copy.outputs["Color"], shader().inputs["Base Color"])
    bpy.ops.unshade.delight()
    assert (first.image.name, feeding().image.name) == ("wall_albedo", "floor_albedo")


def test_one_undo_reverts_and_redo_restores(original):
    before = studio.inventory()
    bpy.ops.ed.undo_push(message="Start")
    bpy.ops.unshade.delight("EXEC_DEFAULT", True)
    after, albedo = studio.inventory(), pixels(feeding().image)
    bpy.ops.ed.undo()
    assert studio.inventory() == before
    bpy.ops.ed.redo()
    assert studio.inventory() == after and np.array_equal(pixels(feeding().image), albedo)


def test_strength_and_comparison_render_as_the_command_line_does(original, path):
    bpy.ops.unshade.delight()
    albedo = feeding()
    for strength in (0.4, 1.8):
        albedo.unshade.strength = strength
        expected = studio.command_line_albedo(path, "--strength", str(strength))[..., :3]
        assert np.abs(to_srgb(studio.bake()) - expected).mean() < max(strength, 1) * 0.5 / 255
    albedo.unshade.show_photo = True
    assert_matches(to_srgb(studio.bake()), picture())
    albedo.unshade.show_photo, albedo.unshade.strength = False, 1
    assert feeding() == albedo


def test_the_blend_keeps_the_colour_of_half_transparent_pixels(tmp_path):
    original = studio.textured_plane(load(save(tmp_path / "leaf.png", studio.with_alpha(picture()))))
    original.interpolation = "Closest"
    tree().links.new(original.outputs["Alpha"], shader().inputs["Alpha"])
    before = studio.bake()
    bpy.ops.unshade.delight()
    feeding().unshade.show_photo = True
    assert_matches(studio.bake(), before)


def test_a_new_mask_protects_nothing_and_can_be_removed(original):
    bpy.ops.unshade.delight(whole_material=False)
    albedo, before = feeding(), studio.bake()
    bpy.ops.unshade.paint_mask()
    assert tree().nodes.active.image.colorspace_settings.is_data
    assert_matches(studio.bake(), before)
    bpy.ops.unshade.remove_mask()
    assert feeding() == albedo and len(tree().nodes) == 4


def test_a_mask_for_udim_tiles_has_them_all(tmp_path):
    for number in (1002, 1011):
        save(tmp_path / f"wall.{number}.png")
    bpy.ops.image.open(filepath=str(tmp_path / "wall.1002.png"))
    studio.delit(bpy.data.images[0])
    bpy.ops.unshade.paint_mask()
    mask = tree().nodes.active.image
    assert [(tile.number, tile.size[0]) for tile in mask.tiles] == [(1002, 1024), (1011, 1024)]


def test_result_and_painted_mask_survive_moving_the_file_without_the_addon(original, path, tmp_path):
    shades = np.broadcast_to(np.arange(WIDTH) // 32 * 127 / 255, (HEIGHT, WIDTH))
    expected = studio.command_line_albedo(path, "--mask", str(save(tmp_path / "mask.png", shades)))
    original.image.pack()
    bpy.ops.unshade.delight()
    bpy.ops.unshade.paint_mask()
    mask = tree().nodes.active.image
    mask.generated_width, mask.generated_height = WIDTH, HEIGHT
    studio.paint(mask, np.dstack([shades] * 3))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    unshade.unregister()
    (tmp_path / "elsewhere").mkdir()
    bpy.ops.wm.open_mainfile(filepath=shutil.move(tmp_path / "a.blend", tmp_path / "elsewhere"))
    assert_matches(to_srgb(studio.bake()), expected[..., :3])

    bpy.ops.wm.save_mainfile()
    unshade.register()
    bpy.ops.wm.revert_mainfile()
    before = studio.inventory()
    bpy.ops.unshade.delight()
    assert studio.inventory() == before


def test_an_image_outside_any_material(path):
    with bpy.context.temp_override(edit_image=load(path)):
        bpy.ops.unshade.delight()
    assert bpy.data.images["wall_albedo"].use_fake_user


def test_a_batch_does_each_shared_image_once_and_goes_past_a_missing_one(path, tmp_path, capfd):
    shared, other, missing, unselected = (load(save(tmp_path / f"{name}.png")) for name in "abcd")
    (tmp_path / "c.png").unlink()
    nodes = [studio.textured_plane(image) for image in (missing, shared, shared, other, unselected)]
    for item in bpy.data.objects:
        item.select_set(item != bpy.context.object)
    assert bpy.ops.unshade.delight_selected(whole_material=False) == {"FINISHED"}
    shown = [node.id_data.nodes["Principled BSDF"].inputs["Base Color"].links[0].from_node.image.name for node in nodes]
    assert shown == ["c.png", "a_albedo", "a_albedo", "b_albedo", "d.png"] and len(bpy.data.images) == 6
    assert "De-lit 2 photos, but not c.png" in capfd.readouterr().out


def test_the_disabled_button_says_why(path):
    def refuses(reason):
        with pytest.raises(RuntimeError, match=reason):
            bpy.ops.unshade.delight()

    refuses("Select an object that has a material")
    node = studio.textured_plane(None)
    refuses("No image feeds Base Color")
    node.image = load(path)
    bpy.ops.unshade.delight()
    feeding().image.unshade.format += 1
    refuses("made by a newer Unshade")
    feeding().image.unshade.format -= 1
    bpy.data.images.remove(node.image)
    refuses("the photo behind wall_albedo was deleted")
