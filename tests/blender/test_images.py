"""Each kind of image gives the command line's result."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
import pyvips
import tifffile
import unshade
from PIL import Image
from unshade.imaging.colour import to_linear, to_srgb

from tests.support import studio
from tests.support.studio import HEIGHT, WIDTH, assert_matches, command_line_albedo, delit, load, picture, pixels, save

ACES = "ocio://cg-config-v1.0.0_aces-v1.3_ocio-v2.1"


def eight_bits(values):
    return np.rint(values * 255).astype(np.uint8)


def test_the_test_pictures_change_far_more_than_the_tolerance():
    for number in range(3):
        photo = eight_bits(picture(number))
        assert np.abs(unshade.delight(photo) - photo.astype(float)).mean() > 2


@pytest.mark.parametrize(
    ("name", "bits", "alpha"),
    [("a.jpg", 8, False), ("石 a.PNG", 8, True), ("a.png", 16, True), ("a.exr", 16, False), ("a.exr", 32, True)],
)
def test_a_file(tmp_path, name, bits, alpha):
    path = save(tmp_path / name, studio.with_alpha(picture()) if alpha else picture(), bits)
    photo = load(path)
    albedo = delit(photo)
    assert not photo.has_data and not albedo.has_data, "decoding would have stalled Blender"
    assert albedo.is_float == photo.is_float
    assert albedo.colorspace_settings.name == photo.colorspace_settings.name
    assert_matches(pixels(albedo), command_line_albedo(path))
    assert np.array_equal(pixels(albedo)[..., 3], pixels(photo)[..., 3])


def test_a_grey_file(tmp_path):
    path = save(tmp_path / "grey.png", picture()[..., 1])
    assert_matches(pixels(delit(load(path))), command_line_albedo(path))


def test_a_packed_image_whose_file_is_gone(tmp_path):
    path = save(tmp_path / "a.jpg")
    expected = command_line_albedo(path)
    photo = load(path)
    photo.pack()
    path.unlink()
    assert_matches(pixels(delit(photo)), expected)


def test_a_format_that_only_blender_reads(tmp_path):
    path = save(tmp_path / "a.png")
    Image.open(path).save(tmp_path / "a.jp2")
    assert_matches(pixels(delit(load(tmp_path / "a.jp2"))), command_line_albedo(path))


def test_a_generated_image():
    photo = bpy.data.images.new("Grid", WIDTH, HEIGHT)
    photo.generated_type = "COLOR_GRID"
    assert_matches(pixels(delit(photo)), unshade.delight(eight_bits(pixels(photo))) / 255)


def test_fresh_paint_counts_and_stays_unsaved(tmp_path):
    path = save(tmp_path / "a.png")
    before = path.read_bytes()
    photo = load(path)
    studio.paint(photo, picture(1))
    assert_matches(pixels(delit(photo)), command_line_albedo(save(tmp_path / "b.png", picture(1))))
    assert photo.is_dirty and path.read_bytes() == before


def test_fresh_paint_on_sixteen_bits_with_alpha(tmp_path):
    painted = save(tmp_path / "b.png", studio.with_alpha(picture(1)), 16)
    photo = load(save(tmp_path / "a.png", studio.with_alpha(picture()), 16))
    studio.paint(photo, pixels(load(painted)))
    # Under an ACES config these pixels are in ACEScg, so the network sees slightly paler colours.
    assert np.abs(pixels(delit(photo)) - command_line_albedo(painted)).mean() < 1.5 / 255


def test_a_linear_eight_bit_image_is_not_decoded_as_srgb(tmp_path):
    photo = load(save(tmp_path / "a.png", to_linear(picture())))
    photo.colorspace_settings.is_data = True
    albedo = delit(photo)
    assert albedo.colorspace_settings.is_data
    assert_matches(pixels(albedo), unshade.delight(eight_bits(pixels(photo)), linear=True) / 255)


def test_a_channel_packed_alpha_hides_nothing(tmp_path):
    photo = load(save(tmp_path / "a.png", studio.with_alpha(picture())))
    photo.alpha_mode = "CHANNEL_PACKED"
    albedo = delit(photo)
    assert albedo.alpha_mode == "CHANNEL_PACKED"
    assert_matches(pixels(albedo)[..., :3], command_line_albedo(save(tmp_path / "opaque.png"))[..., :3])
    assert np.array_equal(pixels(albedo)[..., 3], pixels(photo)[..., 3])


def test_a_phone_photo_keeps_the_layout_and_colours_that_blender_shows(tmp_path):
    image = pyvips.Image.new_from_array(eight_bits(picture()), interpretation="srgb").copy()
    image.set_type(pyvips.GValue.gint_type, "orientation", 6)
    image.jpegsave(str(tmp_path / "a.jpg"), profile="p3")
    photo = load(tmp_path / "a.jpg")
    assert_matches(pixels(delit(photo)), unshade.delight(eight_bits(pixels(photo))) / 255)


@pytest.mark.parametrize("is_premultiplied", [False, True])
@pytest.mark.parametrize("bits", [8, 16])
def test_a_tiffs_soft_alpha_is_what_the_file_says(tmp_path, bits, is_premultiplied):
    alpha = np.full((HEIGHT, WIDTH, 1), 0.6)
    samples = np.rint(np.dstack([picture() * (alpha if is_premultiplied else 1), alpha]) * (2**bits - 1))
    kind = "assocalpha" if is_premultiplied else "unassalpha"
    tifffile.imwrite(tmp_path / "a.tif", samples.astype(f"uint{bits}"), photometric="rgb", extrasamples=[kind])
    photo = load(tmp_path / "a.tif")
    assert photo.size[0], "Blender settles the alpha mode as it decodes"
    expected = command_line_albedo(save(tmp_path / "b.png", np.dstack([picture(), alpha]), bits))
    assert np.abs(pixels(delit(photo)) - expected).mean() < 1.5 / 255


@pytest.mark.parametrize("has_profile", [False, True])
def test_a_cut_jpeg_is_refused_even_with_its_end_marker(tmp_path, has_profile):
    image = pyvips.Image.new_from_array(eight_bits(picture()), interpretation="srgb")
    content = image.jpegsave_buffer(**{"profile": "p3"} if has_profile else {})
    (tmp_path / "a.jpg").write_bytes(content[:-600] + b"\xff\xd9")
    with pytest.raises(RuntimeError, match=r"a\.jpg: truncated"):
        delit(load(tmp_path / "a.jpg"))


@pytest.mark.parametrize("from_panel", [False, True])
def test_tileable(tmp_path, from_panel):
    path = save(tmp_path / "a.png")
    bpy.context.scene.unshade.tileable = from_panel
    albedo = delit(load(path)) if from_panel else delit(load(path), tileable=True)
    assert np.abs(pixels(albedo) - command_line_albedo(path, "--tileable")).max() < 1.5 / 255


@pytest.mark.parametrize("state", ["saved", "packed", "painted"])
def test_every_udim_tile(tmp_path, state):
    paths = [save(tmp_path / f"wall.{1002 + index}.png", picture(index)) for index in range(2)]
    bpy.ops.image.open(filepath=str(paths[0]))
    photo = bpy.data.images[0]
    assert [tile.number for tile in photo.tiles] == [1002, 1003]
    if state == "packed":
        photo.pack()
    if state == "painted":
        studio.paint(photo, picture(2))
        paths[0] = save(tmp_path / "painted.png", picture(2))
    albedo = delit(photo)
    assert photo.is_dirty == (state == "painted") and photo.filepath.endswith("wall.<UDIM>.png")
    assert albedo.name == "wall_albedo" and [tile.number for tile in albedo.tiles] == [1002, 1003]
    assert [packed.tile_number for packed in studio.feeding("Roughness").image.packed_files] == [1002, 1003]

    studio.feeding().interpolation = "Closest"
    mapping, coordinates = (studio.tree().nodes.new(kind) for kind in ("ShaderNodeMapping", "ShaderNodeTexCoord"))
    studio.tree().links.new(coordinates.outputs["UV"], mapping.inputs["Vector"])
    studio.tree().links.new(mapping.outputs["Vector"], studio.feeding().inputs["Vector"])
    for index, path in enumerate(paths):
        mapping.inputs["Location"].default_value = (1 + index, 0, 0)
        assert_matches(to_srgb(studio.bake()), command_line_albedo(path)[..., :3])


def test_every_frame_of_a_sequence_after_moving_the_project(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    paths = [save(project / f"shot2_{index + 1:03}.png", picture(index)) for index in range(3)]
    expected = [command_line_albedo(path)[..., :3] for path in paths]
    save(project / "shot3_001.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "a.blend"))
    photo = load("//shot2_001.png")
    photo.source = "SEQUENCE"
    node = studio.textured_plane(photo)
    node.image_user.frame_duration, node.image_user.frame_offset, node.interpolation = 3, 0, "Closest"
    bpy.ops.unshade.delight()
    assert sorted(path.name for path in (project / "shot2_albedo").iterdir()) == [path.name for path in paths]

    bpy.ops.wm.save_mainfile()
    shutil.move(project, tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved" / "a.blend"))
    for frame, albedo in enumerate(expected, 1):
        bpy.context.scene.frame_set(frame)
        assert_matches(to_srgb(studio.bake()), albedo)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "is missing"), (b"", "empty"), (b"not a picture", "not an image")]
)
def test_a_bad_file_is_named_and_nothing_changes(tmp_path, content, cause):
    path = save(tmp_path / "wall.png")
    studio.textured_plane(load(path))
    path.unlink() if content is None else path.write_bytes(content)
    before = studio.inventory()
    with pytest.raises(RuntimeError, match=rf"{re.escape(str(path))}.*{cause}"):
        bpy.ops.unshade.delight()
    assert studio.inventory() == before


def test_under_an_aces_config():
    """Blender reads its colour config once, as it starts."""
    script = (
        "import sys, bpy, pytest\n"
        "assert 'ACEScg' in bpy.data.images.new('a', 1, 1, float_buffer=True).colorspace_settings.name\n"
        "sys.exit(pytest.main(sys.argv[1:]))"
    )
    here = Path(__file__).parent
    chosen = "(test_a_file and (jpg or 32)) or sixteen or linear_eight_bit or test_a_new_mask"
    options = [f"--confcutdir={here}", "-q", "-p", "no:cacheprovider", "-k", chosen, str(here)]
    result = subprocess.run(
        [sys.executable, "-c", script, *options], env={**os.environ, "OCIO": ACES}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
