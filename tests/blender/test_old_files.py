"""Both files were saved under Blender 4.2, with a tileable wall at strength 0.6 whose left half is masked.

format_1.blend is from Unshade 0.1.0. format_2.blend is from 0.3.0: its wall has all maps and a displacement scale of
0.5, and a second plane has a street's layers, with half the shadow and a warm light.
"""

from pathlib import Path

import bpy
import numpy as np
import pytest
from unshade.imaging.colour import to_linear, to_srgb

from tests.support import studio
from tests.support.studio import WIDTH, assert_matches, feeding, pixels, shader


def assert_blends(strength):
    photo, albedo = (to_linear(pixels(bpy.data.images[name])[..., :3]) for name in ("wall.png", "wall_albedo"))
    share = strength * (np.arange(WIDTH) >= WIDTH / 2)[:, None]
    assert np.abs(photo - albedo).mean() > 0.01
    assert_matches(to_srgb(studio.bake()), to_srgb(photo ** (1 - share) * albedo**share))


def test_a_file_of_format_1_opens_whole_and_takes_either_model():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("format_1.blend")))
    options, blend = bpy.context.scene.unshade, feeding()
    assert (options.format, options.tileable, options.model) == (1, True, "surface")
    assert_blends(0.6)
    blend.inputs["Albedo"].links[0].from_node.unshade.strength = 0.3
    assert_blends(0.3)

    for model, maps in {"scene": ["shading", "shadow"], "surface": ["ao", "height", "normal", "roughness"]}.items():
        bpy.ops.unshade.delight(model=model)
        assert sorted(image.unshade.role for image in bpy.data.images) == sorted(["", "albedo", "mask", *maps])
        assert feeding() == blend
        assert_blends(0.3)
    assert shader().inputs["Normal"].is_linked


def open_format_2(name):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("format_2.blend")))
    for item in bpy.data.objects:
        item.select_set(item.name == name)
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


def test_a_material_of_format_2_opens_whole_and_takes_the_new_controls(tmp_path):
    open_format_2("wall")
    options, scale = bpy.context.scene.unshade, studio.tree().nodes["Displacement"].inputs["Scale"]
    assert (options.format, options.tileable, options.seamless, options.size) == (2, True, False, 0)
    assert_blends(0.6)
    before = studio.bake()
    studio.record().brightness = 0.5
    assert_matches(studio.bake(), before / 2)
    bpy.ops.unshade.export_maps(directory=str(tmp_path), preset="godot")
    assert_matches(pixels(studio.load(tmp_path / "wall_albedo.png"))[..., :3], to_srgb(before / 2))

    studio.record().brightness = 1
    bpy.ops.unshade.delight()
    assert_blends(0.6)
    assert scale.default_value == 0.5


def test_a_new_size_keeps_the_depth_of_format_2():
    open_format_2("wall")
    studio.record().size /= 2
    assert studio.tree().nodes["Displacement"].inputs["Scale"].default_value == pytest.approx(0.25)


def test_layers_of_format_2_open_whole_and_export(tmp_path):
    open_format_2("street")
    albedo, shadow = (pixels(bpy.data.images[f"street_{role}"])[..., :3] for role in ("albedo", "shadow"))
    expected = to_srgb(to_linear(albedo) * shadow**0.5 * np.float32([1, 0.8, 0.6]))
    assert_matches(to_srgb(studio.bake()), expected)
    bpy.ops.unshade.export_maps(directory=str(tmp_path), preset="separate")
    assert_matches(pixels(studio.load(tmp_path / "street_albedo.png"))[..., :3], expected)


def test_maps_of_format_2_do_not_unpack_to_a_file_that_is_there(tmp_path):
    open_format_2("wall")
    before = pixels(bpy.data.images["wall_albedo"])
    (tmp_path / "textures").mkdir()
    studio.save(tmp_path / "textures" / "wall_albedo.png", studio.picture(2))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), relative_remap=False)
    bpy.ops.file.unpack_all(method="USE_LOCAL")
    bpy.data.images["wall_albedo"].reload()
    assert_matches(pixels(bpy.data.images["wall_albedo"]), before)
