import bpy
import pytest
from PIL import Image

from tests.support import studio
from tests.support.studio import HEIGHT, WIDTH, assert_matches, feeding, pixels, save


def test_with_nothing_selected_a_plane_of_the_photos_shape_appears(tmp_path):
    path = save(tmp_path / "wall.png", studio.with_alpha(studio.picture()))
    assert bpy.ops.unshade.import_photo(filepath=str(path)) == {"FINISHED"}
    bpy.context.view_layer.update()
    assert bpy.context.object.dimensions[:2] == pytest.approx((2, 2 * HEIGHT / WIDTH))
    assert bpy.context.object.active_material.name == "wall" and feeding("Alpha") == feeding()
    assert_matches(pixels(feeding().image), studio.command_line_albedo(path))


def test_selected_objects_get_the_material(tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "wall.jpg")))
    assert len(bpy.data.objects) == 1 and feeding().image.name == "wall_albedo"


def test_the_material_that_is_replaced_is_still_saved(tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.active_material = bpy.data.materials.new("old")
    bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "wall.jpg")))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert "old" in bpy.data.materials


def test_a_portrait_photo_stands_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(save(tmp_path / "a.png")).save(tmp_path / "a.jpg", exif=exif)
    bpy.ops.unshade.import_photo(filepath=str(tmp_path / "a.jpg"))
    bpy.context.view_layer.update()
    assert bpy.context.object.dimensions[:2] == pytest.approx((2 * HEIGHT / WIDTH, 2))


@pytest.mark.parametrize("name", ["absent.png", "damaged.png", "phone.heic"])
def test_a_bad_file_is_named_and_leaves_nothing(tmp_path, name):
    if name != "absent.png":
        (tmp_path / name).write_bytes(save(tmp_path / "a.png").read_bytes()[:300])
    before = studio.inventory()
    with pytest.raises(RuntimeError, match=name):
        bpy.ops.unshade.import_photo(filepath=str(tmp_path / name))
    assert studio.inventory() == before
