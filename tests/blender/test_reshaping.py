"""Corners, tiling and size on a material that exists, and what the worker remembers meanwhile."""

import os

import bpy
import numpy as np
import pytest
import unshade
from PIL import Image
from unshade.blender.client.job import Job
from unshade.blender.worker import cache
from unshade.material.perspective import project

from tests.support import studio
from tests.support.studio import HEIGHT, WIDTH, assert_matches, feeding, load, picture, pixels, save

CORNERS = (10, 6, 90, 2, 84, 60, 14, 56)


def albedo():
    return feeding().image


def flags(corners):
    return "--corners", ",".join(map(str, corners))


@pytest.fixture
def wall(tmp_path):
    path = save(tmp_path / "wall.png")
    bpy.ops.unshade.import_photo(filepath=str(path))
    return path


def test_corners_give_the_commands_result_and_the_plane_its_shape(wall):
    assert bpy.ops.unshade.corners(corners=CORNERS) == {"FINISHED"}
    assert_matches(pixels(albedo()), studio.command_line_albedo(wall, *flags(CORNERS)))
    assert albedo().unshade.corners[:] == pytest.approx(CORNERS, abs=1e-3)
    bpy.context.view_layer.update()
    width, height, _ = bpy.context.object.dimensions
    assert width / height == pytest.approx(albedo().unshade.aspect, rel=1e-3) != pytest.approx(WIDTH / HEIGHT, rel=0.01)
    assert {image.size[:] for image in bpy.data.images if image.unshade.photo} == {albedo().size[:]}


def test_the_shape_stays_with_the_photo_until_it_is_taken_back(wall, tmp_path):
    plain = pixels(albedo())
    bpy.ops.unshade.corners(corners=CORNERS)
    bpy.ops.unshade.reshape(size=40)
    shaped = pixels(albedo())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.context.scene.unshade.size = 512  # for the next photo
    bpy.ops.unshade.delight()
    assert max(albedo().size) == 40
    assert_matches(pixels(albedo()), shaped)
    bpy.ops.unshade.reshape(corners=[0] * 8, size=0)
    assert np.array_equal(pixels(albedo()), plain) and "wall_photo" not in bpy.data.images


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({"seamless": True}, ["--seamless"]),
        ({"seamless": True, "whole_material": False}, ["--seamless"]),
        ({"size": 48, "square": True}, ["--size", "48", "--square"]),
        ({"seamless": True, "model": "scene"}, ["--seamless", "--model", "scene"]),
    ],
)
def test_a_change_of_the_remembered_result_gives_what_a_fresh_command_does(wall, arguments, options):
    bpy.ops.unshade.reshape(**arguments)
    assert_matches(pixels(bpy.data.images["wall_albedo"]), studio.command_line_albedo(wall, *options))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"corners": (10, 6, 90, 2, 14, 56, 84, 60)}, "crossed"),
        ({"corners": (10, 6, 900, 2, 84, 60, 14, 56)}, "outside"),
        ({"corners": (10, 10, 50, 10, 90, 10, 14, 56)}, "collinear"),
        ({"corners": CORNERS, "seamless": True}, "small"),
        ({"size": 3}, "from 16"),
    ],
)
def test_a_bad_choice_is_named_and_changes_nothing(wall, arguments, cause):
    before = studio.inventory(), albedo().session_uid
    with pytest.raises(RuntimeError, match=f"wall.png: .*{cause}"):
        bpy.ops.unshade.reshape(**arguments)
    assert (studio.inventory(), albedo().session_uid) == before


def test_the_pipelines_note_reaches_the_user(tmp_path, capfd):
    grey = np.full((HEIGHT, WIDTH, 3), 0.5)
    bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "grey.png", grey)), auto_corners=True)
    assert "grey.png: no plane was found" in capfd.readouterr().out and not any(albedo().unshade.corners)


def test_a_painted_mask_stays_on_the_same_part_of_the_photo(wall):
    bpy.ops.unshade.paint_mask()
    bpy.ops.unshade.remove_mask()
    bpy.data.images["wall_mask"].name = "an unused mask"
    bpy.ops.unshade.paint_mask()
    shades = np.ones((1024, 1024, 3))
    shades[256:384, 640:768] = 0
    studio.paint(bpy.data.images["wall_mask"], shades)
    bpy.ops.unshade.corners(corners=CORNERS)
    mask, record = bpy.data.images["wall_mask"], bpy.data.images["wall_albedo"]
    assert mask in [getattr(node, "image", None) for node in studio.tree().nodes]
    values = np.empty((1024, 1024, 4), np.float32)
    mask.pixels.foreach_get(values.ravel())
    middle = np.argwhere(values[::-1, :, 0] < 0.5).mean(0)[::-1] / 1024 * record.size
    in_photo = project(np.reshape(record.unshade.to_photo, (3, 3)), middle)
    assert in_photo == pytest.approx([704 / 1024 * WIDTH, 320 / 1024 * HEIGHT], abs=0.5)


@pytest.mark.parametrize(
    ("bits", "change"), [(8, {"corners": CORNERS}), (16, {"corners": CORNERS}), (8, {"seamless": True})]
)
def test_a_mask_that_the_user_picked_moves_as_a_copy(wall, bits, change):
    shades = np.full((HEIGHT * 5, WIDTH * 5, 3), 1.0)
    shades[140:180, 220:280] = 0.5
    picked = load(save(wall.with_name("mine.png"), shades, bits))
    before = pixels(picked)
    bpy.ops.unshade.paint_mask()
    node = studio.tree().nodes.active
    node.image, invert = picked, studio.tree().nodes.new("ShaderNodeInvert")
    studio.tree().links.new(invert.outputs[0], node.outputs[0].links[0].to_socket)
    studio.tree().links.new(node.outputs[0], invert.inputs["Color"])
    bpy.ops.unshade.reshape(**change)
    assert picked.name == "mine.png" and picked.users and not picked.is_dirty and (pixels(picked) == before).all()
    assert node.image != picked
    node.image.reload()
    assert node.image.is_float or node.image.colorspace_settings.name == picked.colorspace_settings.name
    values, record = pixels(node.image)[..., 0], bpy.data.images["wall_albedo"]
    assert values.min() == pytest.approx(before.min(), abs=0.002)
    middle = (np.argwhere(values < 0.7).mean(0)[::-1] + 0.5) / node.image.size * record.size
    assert project(np.reshape(record.unshade.to_photo, (3, 3)), middle) == pytest.approx([50, 32], abs=0.3)


def test_maps_that_were_removed_stay_out(wall):
    bpy.ops.unshade.remove_maps()
    bpy.ops.unshade.corners(corners=CORNERS)
    assert not studio.shader().inputs["Normal"].is_linked
    bpy.ops.unshade.reshape(whole_material=True)
    assert studio.shader().inputs["Normal"].is_linked


def test_tiling_and_size_do_not_run_the_networks_again(tmp_path, monkeypatch):
    """Only the networks report progress in several steps."""
    steps = set()
    monkeypatch.setattr(Job, "__setattr__", lambda job, name, value: record(job, name, value), raising=False)

    def record(job, name, value):
        steps.update([value] if name == "progress" else [])
        vars(job)[name] = value

    large = np.kron(picture(2), np.ones((4, 4, 1)))
    counts = []
    for change in ({}, {"seamless": True}, {"size": 64}, {"corners": tuple(4 * value for value in CORNERS)}):
        steps.clear()
        if change:
            bpy.ops.unshade.reshape(**change)
        else:
            bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "large.png", large)))
        counts.append(len(steps) > 2)
    assert counts == [True, False, False, True]


def test_another_photo_of_the_same_name_size_and_date_is_not_taken_for_the_first(tmp_path):
    path = tmp_path / "wall.bmp"
    for number in range(2):
        expected = np.rint(picture(number) * 255).astype(np.uint8)
        Image.fromarray(expected).save(path)
        os.utime(path, (0, 0))
        assert_matches(pixels(studio.delit(load(path)))[..., :3], unshade.delight(expected) / 255)


def test_the_worker_forgets_the_least_recently_used_first(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 250)
    monkeypatch.setattr(cache, "_entries", {})
    made = []
    for key, size in zip("abacabxab", [100] * 6 + [300, 100, 100], strict=True):
        cache.remembered(key, lambda key=key, size=size: made.append(key) or {"map": np.zeros(size, np.uint8)})
    assert "".join(made) == "abcbx"
