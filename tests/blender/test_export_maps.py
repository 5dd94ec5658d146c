"""The Export Maps button."""

import bpy
import numpy as np
import pytest
from PIL import Image
from unshade.imaging.colour import to_srgb
from unshade.material.presets import PRESETS

from tests.support import studio
from tests.support.scan_objects import shown_texture, textured
from tests.support.scans import Ball
from tests.support.studio import assert_matches, load, picture, pixels, record, save, shader, tree


@pytest.fixture
def out(tmp_path):
    studio.textured_plane(load(save(tmp_path / "wall.png"))).interpolation = "Closest"
    return tmp_path / "out"


def export(folder, preset="unreal"):
    assert bpy.ops.unshade.export_maps(directory=str(folder), preset=preset) == {"FINISHED"}


def read(path):
    values = np.asarray(Image.open(path))
    return values / np.float32(255 if values.dtype == np.uint8 else 65535)


def test_the_files_hold_what_cycles_sees(out):
    bpy.ops.unshade.delight()
    studio.paint(bpy.data.images["wall_albedo"], picture(1))
    studio.mask_left_half()
    controls = record()
    controls.strength, controls.brightness, controls.depth = 0.7, 1.5, 2
    controls.roughness_min, controls.roughness_max = 0.1, 0.5
    shader().inputs["Metallic"].default_value = 0.4
    export(out)

    assert_matches(read(out / "T_wall_BC.png"), to_srgb(studio.bake()))
    occlusion, roughness, metallic = np.moveaxis(read(out / "T_wall_ORM.png"), 2, 0)
    assert_matches(occlusion, pixels(bpy.data.images["wall_ao"])[..., 0])
    assert_matches(roughness, studio.bake(socket="Roughness")[..., 0])
    assert metallic == pytest.approx(0.4, abs=0.003)
    assert_matches(read(out / "T_wall_H.png"), 2 * pixels(bpy.data.images["wall_height"])[..., 0] - 0.5)
    encoded = tree().nodes.new("ShaderNodeVectorMath")  # on a level plane the shader's normal is the tangent one
    encoded.operation = "MULTIPLY_ADD"
    encoded.inputs[1].default_value, encoded.inputs[2].default_value = (0.5, -0.5, 0.5), (0.5, 0.5, 0.5)
    tree().links.new(studio.feeding("Normal").outputs[0], encoded.inputs[0])
    tree().links.new(encoded.outputs[0], shader().inputs["Base Color"])
    assert_matches(read(out / "T_wall_N.png"), studio.bake())


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_writes_its_files(out, preset):
    bpy.ops.unshade.delight()
    bpy.context.scene.unshade.export_preset = preset
    bpy.ops.unshade.export_maps(directory=str(out))
    assert {path.stem for path in out.iterdir()} == {each.name.format("wall") for each in PRESETS[preset].textures}


def test_a_second_export_replaces_the_first_but_no_retouched_file(out):
    bpy.ops.unshade.delight(whole_material=False)
    export(out, "separate")
    record().strength = 0
    export(out, "separate")
    assert [path.name for path in out.iterdir()] == ["wall_albedo.png"]
    assert_matches(read(out / "wall_albedo.png"), picture())
    retouched = save(out / "wall_albedo.png", picture(2)).read_bytes()
    export(out, "separate")
    assert (out / "wall_albedo.png").read_bytes() == retouched and (out / "wall_2_albedo.png").exists()


def test_selected_materials_whose_photos_share_a_name_get_files_of_their_own(tmp_path):
    for number in range(2):
        (tmp_path / str(number)).mkdir()
        studio.delit(load(save(tmp_path / str(number) / "texture.png", picture(number))), whole_material=False)
        record().strength = 0
    bpy.ops.object.select_all(action="SELECT")
    export(tmp_path / "out", "separate")
    assert_matches(read(tmp_path / "out" / "texture_albedo.png"), picture(1))
    assert_matches(read(tmp_path / "out" / "texture_2_albedo.png"), picture(0))


def test_the_users_own_map_is_exported_and_their_other_nodes_are_named(out, tmp_path, capfd):
    own, noise = tree().nodes.new("ShaderNodeTexImage"), tree().nodes.new("ShaderNodeTexNoise")
    grey = np.dstack([picture(1)[..., 0]] * 3)
    own.image = load(save(tmp_path / "own.png", grey))
    own.image.colorspace_settings.is_data = True
    tree().links.new(own.outputs["Color"], shader().inputs["Roughness"])
    tree().links.new(noise.outputs[0], shader().inputs["Metallic"])
    bpy.ops.unshade.delight()
    export(out)
    assert_matches(read(out / "T_wall_ORM.png")[..., 1], grey[..., 0])
    assert "your own nodes for the metallic are not in them" in capfd.readouterr().out


def test_a_turned_photo_still_has_its_normal_map_exported(out):
    tree().nodes["Image Texture"].texture_mapping.rotation = (0, 0, 1)
    bpy.ops.unshade.delight()
    export(out, "gltf")
    assert not shader().inputs["Normal"].is_linked
    assert_matches(read(out / "wall_normal.png"), pixels(bpy.data.images["wall_normal"])[..., :3])


def test_refusals_name_their_cause(out):
    with pytest.raises(RuntimeError, match="has been de-lit"):
        export(out)
    bpy.ops.unshade.delight(whole_material=False)
    with pytest.raises(RuntimeError, match=r"save the \.blend first"):
        export("//maps")
    out.touch()
    with pytest.raises(RuntimeError, match="cannot be written"):
        export(out)


def test_each_frame_of_a_sequence_gets_its_number(tmp_path):
    for number in (1, 2):
        save(tmp_path / f"shot_{number:04}.png", picture(number))
    image = load(tmp_path / "shot_0001.png")
    image.source = "SEQUENCE"
    studio.delit(image)
    record().strength = 0
    export(tmp_path / "out", "separate")
    for number in (1, 2):
        assert_matches(read(next((tmp_path / "out").glob(f"*_albedo.{number:04}.png"))), picture(number))


def test_a_scan_gets_its_albedo_and_no_relief(tmp_path):
    ball = Ball()
    item = textured(ball, tmp_path)
    bpy.ops.unshade.delight_scan()
    export(tmp_path / "out")
    colour, packed = sorted((tmp_path / "out").iterdir())
    assert colour.stem.endswith("_BC") and packed.stem.endswith("_ORM")
    assert_matches(read(colour)[..., :3], pixels(shown_texture(item))[..., :3])
