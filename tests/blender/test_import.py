import bpy
import numpy as np
import pillow_heif
import pytest
import pyvips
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


def phone_photo(path, orientation=1, profile=None):
    image = pyvips.Image.new_from_array(np.rint(studio.picture() * 255).astype(np.uint8), interpretation="srgb").copy()
    image.set_type(pyvips.GValue.gint_type, "orientation", orientation)
    image.write_to_file(str(path), **{"profile": profile} if profile else {})
    return path


def test_a_portrait_photo_stands_upright(tmp_path):
    bpy.ops.unshade.import_photo(filepath=str(phone_photo(tmp_path / "a.jpg", 6)))
    bpy.context.view_layer.update()
    assert bpy.context.object.dimensions[:2] == pytest.approx((2 * HEIGHT / WIDTH, 2))


@pytest.mark.parametrize("kind", ["turned", "mirrored", "p3", "heic", "avif"])
def test_a_phone_photo_gives_the_commands_result_on_any_object_and_again(tmp_path, kind):
    if kind in ("heic", "avif"):
        pillow_heif.register_heif_opener()
        Image.open(save(tmp_path / "a.png")).save(path := tmp_path / f"a.{kind}")
    else:
        path = phone_photo(tmp_path / "a.jpg", {"turned": 6, "mirrored": 5}.get(kind, 1), kind == "p3" and kind)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.unshade.import_photo(filepath=str(path))
    expected = studio.command_line_albedo(path)
    assert_matches(pixels(feeding().image), expected)
    assert_matches(pixels(bpy.data.images["a_photo"]), studio.command_line_albedo(path, "--strength", "0"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.unshade.delight()
    assert_matches(pixels(feeding().image), expected)


def test_a_plain_photo_is_not_copied(tmp_path):
    bpy.ops.unshade.import_photo(filepath=str(phone_photo(tmp_path / "a.jpg", profile="srgb")))
    assert "a_photo" not in bpy.data.images


def test_a_mesh_without_uvs_gets_upright_ones_of_one_scale(tmp_path):
    bpy.ops.mesh.primitive_cube_add(calc_uvs=False)
    item = bpy.context.object
    item.scale = (2, 1, 0.5)
    bpy.context.view_layer.update()
    bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "wall.png")))
    for face in item.data.polygons:
        uvs = np.array([item.data.uv_layers[0].uv[loop].vector for loop in face.loop_indices])
        places = np.array([item.matrix_world @ item.data.vertices[vertex].co for vertex in face.vertices])
        (a, b), (c, d) = uvs[1] - uvs[0], uvs[2] - uvs[1]
        assert 4 * np.linalg.norm(np.diff(uvs, axis=0), axis=1) == pytest.approx(
            np.linalg.norm(np.diff(places, axis=0), axis=1)
        )
        assert a * d > b * c, "mirrored"
        assert face.normal.z or uvs[:, 1] * 4 == pytest.approx(places[:, 2] + 0.5)


@pytest.mark.parametrize("how", ["folder", "files"])
def test_many_photos_become_assets_with_previews(tmp_path, how, capfd):
    folder = tmp_path / "photos"
    folder.mkdir()
    for name, colour in (("red", [1, 0.3, 0.3]), ("blue", [0.3, 0.3, 1])):
        save(folder / f"{name}.png", studio.picture()[..., 1:2] * colour)
    (folder / "cut.png").write_bytes((folder / "red.png").read_bytes()[:300])
    files = [{"name": path.name} for path in folder.iterdir()] if how == "files" else []
    studio.command_line_albedo(folder / "red.png")  # Unshade's own output is no photo
    assert bpy.ops.unshade.import_photo(directory=str(folder), files=files) == {"FINISHED"}
    assert "but not cut.png" in capfd.readouterr().out
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "library.blend"))
    assert not bpy.data.objects and [each.name for each in bpy.data.materials if each.asset_data] == ["blue", "red"]
    for name, channel in (("red", 0), ("blue", 2)):
        ball = np.reshape(bpy.data.materials[name].preview.image_pixels_float[:], (256, 256, 4))
        assert ball[64:192, 64:192, :3].mean((0, 1)).argmax() == channel
        assert not ball[0, 0].any() and ball[128, 128, 3] == 1


def test_a_folder_without_photos_is_named(tmp_path):
    with pytest.raises(RuntimeError, match=f"{tmp_path.name} holds no photo"):
        bpy.ops.unshade.import_photo(filepath=str(tmp_path))


@pytest.mark.parametrize("name", ["absent.png", "damaged.png", "phone.heic"])
def test_a_bad_file_is_named_and_leaves_nothing(tmp_path, name):
    if name != "absent.png":
        (tmp_path / name).write_bytes(save(tmp_path / "a.png").read_bytes()[:300])
    before = studio.inventory()
    with pytest.raises(RuntimeError, match=name):
        bpy.ops.unshade.import_photo(filepath=str(tmp_path / name))
    assert studio.inventory() == before


def test_an_empty_path_does_not_import_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(studio.save(tmp_path / "wall.png").parent)
    with pytest.raises(RuntimeError, match="no photo to import"):
        bpy.ops.unshade.import_photo(filepath="")
    assert not bpy.data.materials
