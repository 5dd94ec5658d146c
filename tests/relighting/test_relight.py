import numpy as np
import OpenEXR
import pytest
import pyvips
import tifffile
import unshade
from PIL import Image
from unshade.cli.command import main
from unshade.io.depth_files import read_depth
from unshade.io.reading import read

from tests.support.corner import GROUND, LEFT_SUN, RIGHT_SUN, SIDE, SKY, corner, photo_of

DEPTH, PARTS = corner(128, 96)
PHOTO = photo_of(PARTS)
STORED = np.where(PARTS == SKY, 0, DEPTH * 1000).astype(np.uint16)


def test_the_relit_photo_is_the_albedo_under_the_rendered_shading():
    photo = (PHOTO / np.float32(255)) ** 2.2
    photo[-1, -1] = 4  # so that nothing meets the ceiling
    layers, relit = unshade.decompose(photo, model="scene"), unshade.relight(photo, DEPTH, light=LEFT_SUN)
    expected = layers["albedo"] * unshade.render_shading(DEPTH, LEFT_SUN)
    for part in (GROUND, SIDE):
        assert np.median(np.abs(relit / expected - 1)[part == PARTS]) < 0.05


def test_a_wall_follows_the_sun_while_the_sky_and_alpha_stay():
    photo = np.dstack([PHOTO, np.full(PARTS.shape, 200, np.uint8)])
    left, right = (unshade.relight(photo, DEPTH, light=sun) for sun in (LEFT_SUN, RIGHT_SUN))
    assert left.shape == photo.shape and left.dtype == np.uint8 and (left[..., 3] == 200).all()
    assert np.median(left[PARTS == SIDE, 0]) < 0.7 * np.median(right[PARTS == SIDE, 0])
    assert (PARTS[:12, 60:] == SKY).all() and np.array_equal(left[:10, 62:], photo[:10, 62:])


def test_the_light_comes_from_the_other_photo():
    other = PHOTO[:, ::-1]
    relit = unshade.relight(PHOTO, DEPTH, light_from=other)
    assert np.array_equal(relit, unshade.relight(PHOTO, DEPTH, light=unshade.light_of(other)))
    assert not np.array_equal(relit, unshade.relight(PHOTO, DEPTH))


def test_a_large_grey_photo_keeps_its_grain_and_its_masked_half():
    parts = corner(1280, 960)[1]
    photo, mask = photo_of(parts)[..., 1].astype(np.uint16) * 257, np.indices(parts.shape)[1] < 640
    relit = unshade.relight(photo, DEPTH, light=LEFT_SUN, mask=mask)
    assert np.array_equal(relit[~mask], photo[~mask])
    before, after = (np.diff(np.log(picture[860:, 300:600], dtype=float)).ravel() for picture in (photo, relit))
    assert np.corrcoef(before, after)[0, 1] > 0.95 and after.std() > 0.7 * before.std()


def test_arguments_that_do_not_go_together_are_named():
    with pytest.raises(ValueError, match="is 96×128, but the photo is 128×96"):
        unshade.relight(PHOTO, DEPTH.T, light=LEFT_SUN)
    with pytest.raises(ValueError, match="pass one of them"):
        unshade.relight(PHOTO, DEPTH, light=LEFT_SUN, light_from=PHOTO)
    for array in (PHOTO[:0], PHOTO.ravel()):
        with pytest.raises(ValueError, match="the array's shape"):
            unshade.relight(array, DEPTH, light=LEFT_SUN)


def test_a_picture_of_one_colour_takes_the_shading():
    relit = unshade.relight(np.full_like(PHOTO, 128), DEPTH, light=LEFT_SUN)
    assert np.median(relit[PARTS == SIDE]) < 0.8 * np.median(relit[PARTS == GROUND])


def exr(**channels):
    return lambda path: OpenEXR.File({}, {k.replace("_", "."): v.copy() for k, v in channels.items()}).write(str(path))


FLOATS, OTHER = STORED.astype(np.float32), DEPTH * 0 + 0.5
WRITERS = {
    "grey.png": lambda path: Image.fromarray(STORED).save(path),
    "profiled.png": lambda path: pyvips.Image.new_from_array(
        np.dstack([STORED] * 3 + [STORED * 0 + 65535]), interpretation="rgb16"
    ).pngsave(str(path), profile="p3"),
    "float.tif": lambda path: tifffile.imwrite(path, FLOATS),
    "integer.tif": lambda path: tifffile.imwrite(path, STORED.astype(np.int32)),
    "grey.exr": exr(R=FLOATS, G=FLOATS, B=FLOATS),
    "alone.exr": exr(V=FLOATS),
    "beside-colour.exr": exr(R=OTHER, G=OTHER, B=OTHER, Z=FLOATS),
    "passes.exr": exr(ViewLayer_Normal_Z=OTHER, ViewLayer_Depth_Z=FLOATS),
}


@pytest.mark.parametrize("name", WRITERS)
def test_depth_is_read_as_stored(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert np.array_equal(read_depth(tmp_path / name), STORED)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, pixels in {"street": PHOTO, "other": PHOTO[:, ::-1], "depth": STORED, "tall": STORED.T}.items():
        Image.fromarray(pixels).save(f"{name}.png")

    def run(options, status=0):
        try:
            returned = main(["street.png", "--model", "scene", *options.split()])
        except SystemExit as stop:
            returned = stop.code
        printed = capfd.readouterr().err
        assert returned == status, printed
        return printed

    return run


def test_the_command_agrees_with_the_api(run, tmp_path):
    assert "--inverse-depth" not in run("--depth depth.png --light-from other.png --fov 70 -o relit.png")
    expected = unshade.relight(PHOTO, STORED, light_from=PHOTO[:, ::-1], field_of_view=70)
    assert np.array_equal(Image.open("relit.png"), expected)
    run("--depth depth.png --maps relit,shading -o maps/")
    assert np.array_equal(Image.open("maps/street_relit.png"), unshade.relight(PHOTO, STORED))
    shading = read(tmp_path / "maps/street_shading.exr").pixels
    assert np.median(np.abs(shading - unshade.render_shading(STORED, unshade.light_of(PHOTO)))) < 0.02


def test_depth_that_seems_inverted_gets_a_note(run):
    assert "leave out --inverse-depth" in run("--depth depth.png --inverse-depth")


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--light-from other.png", 2, "need --depth"),
        ("--depth depth.png --model surface", 2, "needs --model scene"),
        ("--depth depth.png --maps shadow", 2, "no map 'shadow'"),
        ("--depth depth.png --fov nan", 2, "degrees"),
        ("--depth missing.png", 1, "missing.png: no such file"),
        ("--depth depth.png --light-from missing.png", 1, "missing.png: no such file"),
        ("--depth other.png", 1, "other.png: it is in colour"),
        ("--depth tall.png", 1, "tall.png: the depth map is 96×128"),
        ("--depth depth.png -o depth.png --overwrite", 1, "is an input"),
        ("--depth depth.png --light-from other.png -o other.png --overwrite", 1, "is an input"),
    ],
)
def test_the_command_names_what_is_wrong_and_writes_nothing(run, tmp_path, options, status, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in run(options, status)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["grey.png", "float.tif", "alone.exr"])
def test_a_truncated_depth_map_is_named(run, tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert run(f"--depth {name}", 1).startswith(f"unshade: {name}: truncated")
