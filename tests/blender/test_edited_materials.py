"""Materials whose nodes and images the user has tidied up, copied or swapped."""

import os

import bpy
import numpy as np
import pytest
from unshade.imaging.colour import to_srgb

from tests.blender.test_exporters import export, round_trip
from tests.support import studio
from tests.support.studio import assert_matches, feeding, load, picture, pixels, record, save, tree


@pytest.fixture
def original(tmp_path):
    node = studio.pixel_plane(load(save(tmp_path / "wall.png")))
    bpy.ops.unshade.delight()
    return node


@pytest.mark.parametrize("gone", ["node", "image"])
def test_exports_have_their_textures_without_the_photo(original, tmp_path, gone):
    if gone == "node":
        tree().nodes.remove(original)
    else:
        bpy.data.images.remove(original.image)
    record().brightness = 0.5
    bpy.ops.unshade.export_maps(directory=str(tmp_path), preset="unreal")
    assert_matches(pixels(load(tmp_path / "T_wall_BC.png"))[..., :3], to_srgb(studio.bake()))
    round_trip(tmp_path / "model.obj", ("Base Color", "Roughness"))


@pytest.mark.parametrize("size", [0, 192])
@pytest.mark.parametrize("had_blend", [False, True])
def test_the_controls_work_without_the_photos_node(original, size, had_blend):
    bpy.ops.unshade.reshape(size=size)
    record().strength = 0.3
    expected = studio.bake()
    record().strength = 0.6 if had_blend else 1
    tree().nodes.remove(original)
    record().strength = 0.3
    assert_matches(studio.bake(), expected)
    bpy.ops.unshade.delight()
    assert_matches(studio.bake(), expected)
    bpy.ops.unshade.remove_maps()
    assert not studio.shader().inputs["Roughness"].is_linked


@pytest.mark.parametrize("kind", ["copy", "new"])
def test_a_picture_that_gives_way_to_the_albedo_stays_in_the_file(original, tmp_path, kind):
    node = feeding()
    node.image = node.image.copy() if kind == "copy" else bpy.data.images.new("", studio.WIDTH, studio.HEIGHT)
    studio.paint(node.image, picture(2))
    node.image.pack()
    name = node.image.name
    bpy.ops.unshade.delight()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert_matches(pixels(bpy.data.images[name])[..., :3], picture(2))


def test_a_script_that_runs_again_replaces_its_export_but_not_another_photos(tmp_path):
    def run(brightness):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.unshade.import_photo(filepath=str(photo), whole_material=False)
        record().brightness = brightness
        bpy.ops.unshade.export_maps(directory=str(tmp_path / "out"), preset="separate")
        return {path.name: np.mean(pixels(load(path))) for path in (tmp_path / "out").iterdir()}

    photo = save(tmp_path / "wall.png")
    first, second = run(1), run(0.5)
    assert second.keys() == first.keys() and second["wall_albedo.png"] < first["wall_albedo.png"]
    os.utime(save(photo, picture(1)), (0, 0))
    assert run(1).items() > second.items()


def test_an_fbx_without_meshes_gets_no_textures(original, tmp_path):
    export(tmp_path / "walk.fbx", object_types={"ARMATURE"})
    assert not list(tmp_path.glob("walk*.png"))


def test_a_muted_blend_is_exported_as_it_is_shown(original, tmp_path):
    record().strength = 0.3
    feeding().mute = True
    round_trip(tmp_path / "model.glb")


def test_the_roughness_node_is_exported_with_all_its_limits(original, tmp_path):
    record().roughness_max = 0.9
    feeding("Roughness").inputs["From Min"].default_value = 0.6
    round_trip(tmp_path / "model.glb", ("Roughness",))


@pytest.mark.parametrize("strength", [0.3, 1])
def test_reroutes_are_no_obstacle(original, tmp_path, capfd, strength):
    record().strength = strength
    for socket in (studio.shader().inputs[name] for name in ("Base Color", "Roughness")):
        reroute = tree().nodes.new("NodeReroute")
        tree().links.new(socket.links[0].from_socket, reroute.inputs[0])
        tree().links.new(reroute.outputs[0], socket)
    bpy.ops.unshade.export_maps(directory=str(tmp_path))
    assert "your own nodes" not in "".join(capfd.readouterr())
    round_trip(tmp_path / "model.fbx", ("Base Color", "Roughness"))


def test_a_strength_that_was_set_on_the_node_survives_a_click(original):
    record().strength = 0.3
    feeding().inputs["Strength"].default_value = 0.75
    bpy.ops.unshade.delight()
    assert feeding().inputs["Strength"].default_value == 0.75


def test_a_linked_material_of_the_same_name_gets_textures_of_its_own(original, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {bpy.context.object.active_material})
    record().strength = 0
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.materials = ["Material"]
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.active_material = wanted.materials[0]
    export(tmp_path / "model.obj")
    assert len(list(tmp_path.glob("model*albedo.png"))) == 2


def test_a_sequence_is_exported_at_the_frame_on_show(tmp_path):
    for number in range(1, 4):
        save(tmp_path / f"shot_{number:03}.png", picture(number))
    node = studio.pixel_plane(load(tmp_path / "shot_001.png"))
    node.image.source = "SEQUENCE"
    node.image_user.frame_duration, node.image_user.frame_start, node.image_user.use_cyclic = 3, 5, True
    bpy.ops.unshade.delight()
    bpy.context.scene.frame_set(9)
    round_trip(tmp_path / "model.glb")


def test_the_other_maps_are_taken_back_after_the_albedos_node_is_deleted(original, tmp_path):
    tree().nodes.remove(feeding())
    tree().links.new(original.outputs["Color"], studio.shader().inputs["Base Color"])
    bpy.ops.unshade.delight()
    round_trip(tmp_path / "model.obj", ("Base Color", "Roughness"))
