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
