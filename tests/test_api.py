import subprocess
import sys

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from unshade import decompose, delight
from unshade.imaging.atlas import atlas_background
from unshade.imaging.encoding import Encoding
from unshade.pipeline.runtime import Model

from tests.support.pictures import linear, load, save, srgb, sunlit, unit


@pytest.mark.parametrize("seed", range(40))
def test_any_size_type_and_mask_gives_layers_that_multiply_back(seed):
    rng = np.random.default_rng(seed)
    size = [(1, 1), (1, 700), (700, 2), *rng.integers(1, 90, (4, 2))][seed % 7]
    channels = [(), (1,), (2,), (3,), (4,)][seed % 5]
    dtype = np.dtype(rng.choice(["uint8", "uint16", "float16", "float32", "float64"]))
    white = 1 if dtype.kind == "f" else np.iinfo(dtype).max
    array = ((rng.random((*size, *channels)) * 1.2 - 0.1).clip(0, 1) * white).astype(dtype)
    array.flags.writeable = False
    mask = [None, rng.random(size) > 0.5, rng.random(size), rng.integers(0, 256, size, np.uint8)][seed % 4]

    layers = decompose(array, strength=rng.uniform(0, 2), mask=mask, tileable=rng.random() < 0.3)

    albedo, light = layers["albedo"], layers["light"]
    assert (albedo.shape, albedo.dtype, light.shape) == (array.shape, dtype, array.shape)
    assert albedo.min() >= 0 and albedo.max() <= white
    assert np.isfinite(light).all() and light.min() >= 0
    assert np.allclose(linear(albedo) * light, linear(array), rtol=1e-5, atol=1e-3)
    if channels in ((2,), (4,)):
        assert np.array_equal(albedo[..., -1], array[..., -1])


def test_one_picture_gives_one_result_in_every_type():
    photo = sunlit()
    expected = srgb(delight(photo))
    assert np.abs(srgb(delight(photo.astype(np.uint16) * 257)) - expected).max() < 0.003
    assert np.abs(srgb(delight(linear(photo))) - expected).max() < 0.003
    assert np.abs(delight(unit(photo), linear=False) - expected).max() < 0.003
    stored_linear = np.rint(linear(photo) * 65535).astype(np.uint16)
    expected = srgb(
        delight(Encoding.of(stored_linear, linear=True).decode(stored_linear))
    )  # the very same light: 8-bit networks magnify any rounding
    assert np.abs(srgb(unit(delight(stored_linear, linear=True))) - expected).max() < 0.003


def test_values_above_one_are_de_lit_like_any_others():
    photo = linear(sunlit())
    photo[0, 0] = 1
    assert np.allclose(delight(photo * 16) / 16, delight(photo), atol=0.002)


def test_strength_and_mask_scale_the_log_gain():
    photo = linear(sunlit())
    full = delight(photo)
    assert np.array_equal(delight(photo, strength=0), photo)
    assert np.allclose(delight(photo, strength=0.25), photo**0.75 * full**0.25, rtol=1e-4)
    mask = np.zeros(photo.shape[:2], np.uint8)
    mask[:, 20:] = 255
    masked = delight(photo, mask=mask)
    assert np.array_equal(masked[:, :20], photo[:, :20])
    assert np.allclose(masked[:, 20:], full[:, 20:], rtol=1e-4)


def test_crushed_and_negative_values_stay_tame_at_any_strength():
    photo = linear(sunlit(64, 64))
    photo[photo < 0.06] = 0
    photo[::7, ::7, 2] = -0.01
    assert np.array_equal(delight(photo, strength=0), photo)
    full, doubled = delight(photo), delight(photo, strength=2)
    assert full.min() > -0.0401
    assert (np.abs(doubled) <= np.abs(full) * 4.001).all()


def test_albedo_past_white_keeps_its_hue():
    photo = linear(sunlit(96, 96))
    photo[::9, ::9] = 0.99, 0.5, 0.2
    stored = np.rint(photo * 65535).astype(np.uint16)
    held = delight(stored, linear=True).astype(np.float32)
    free = delight(Encoding.of(stored, linear=True).decode(stored) / 8) * 8
    assert (free.max(axis=2) > 1.05).any()
    assert np.allclose(held / held[..., :1], free / free[..., :1], atol=0.01)


def test_hidden_pixels_do_not_influence_visible_ones():
    rng = np.random.default_rng(0)
    first = np.dstack([sunlit(), rng.integers(1, 256, (40, 56), np.uint8)])
    first[10:30, :25, 3] = 0
    second = first.copy()
    first[10:30, :25, :3] = 0
    second[10:30, :25, :3] = rng.integers(0, 256, (20, 25, 3))
    visible = first[..., 3] > 0
    assert np.array_equal(delight(first)[visible], delight(second)[visible])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38, 65504, -5])
def test_a_broken_pixel_does_not_spread(value):
    photo = linear(sunlit(64, 64))
    broken = photo.copy()
    broken[30, 30, 1] = value
    layers = decompose(broken)
    assert all(np.isfinite(layer).all() for layer in layers.values())
    difference = np.abs(srgb(layers["albedo"]) - srgb(delight(photo)))
    difference[27:34, 27:34] = 0
    assert difference.max() < 0.02


def test_a_picture_of_nothing_but_nan_comes_back_black():
    assert np.allclose(delight(np.full((5, 5, 3), np.nan, np.float32)), 0, atol=1e-6)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (128, 128, 128), (200, 30, 40), (8, 20, 60)])
@pytest.mark.parametrize("size", [(1, 1), (50, 70)])
def test_a_flat_colour_comes_back_unchanged(colour, size):
    flat = np.full((*size, 3), colour, np.uint8)
    assert np.array_equal(delight(flat), flat)


def test_flat_art_comes_back_unchanged():
    art = np.full((128, 128, 3), (235, 228, 210), np.uint8)
    art[16:60, 12:70] = 200, 40, 40
    art[70:116, 50:120] = 30, 90, 170
    art[20:56:8, 80:120] = art[21:56:8, 80:120] = art[80:110, 14:20] = 15
    assert np.abs(unit(delight(art)) - unit(art)).mean() < 0.02


@pytest.mark.parametrize("size", [(33, 47), (3, 1100), (1100, 3)])
def test_detail_stays_on_its_pixel(size):
    photo = np.full((*size, 3), 100, np.uint8)
    spot = size[0] * 2 // 3, size[1] * 2 // 3
    photo[spot] = 220, 60, 60
    albedo = delight(photo).astype(int)
    assert np.unravel_index((albedo[..., 0] - albedo[..., 1]).argmax(), size) == spot


def test_tileable_leaves_no_seam():
    half = sunlit(48, 48)
    texture = np.roll(np.pad(half, ((0, 48), (0, 48), (0, 0)), "symmetric"), (13, 21), axis=(0, 1))
    gain = np.log(decompose(linear(texture), tileable=True)["light"])
    for axis in (0, 1):
        steps = np.abs(gain - np.roll(gain, 1, axis)).mean(axis=(1 - axis, 2))
        assert steps[0] <= 1.5 * max(*steps[1:5], *steps[-4:]) + 1e-4


def islands(size):
    y, x = np.mgrid[:size, :size] / size
    return (np.hypot(y - 0.35, x - 0.35) < 0.3) | ((y > 0.7) & (y < 0.97) & (x > 0.2)) | ((x > 0.7) & (y < 0.65))


def test_an_atlas_keeps_its_black_and_gets_no_halo():
    photo, inside = sunlit(192, 192), islands(192)
    atlas = delight(photo * inside[..., None])
    assert not atlas[~inside].any()
    rim = inside & ~np.all([np.roll(inside, step, axis) for step in (-3, 3) for axis in (0, 1)], axis=0)
    whole = unit(delight(photo))
    difference, change = unit(atlas) - whole, np.abs(whole - unit(photo)).mean()
    assert np.abs(difference[inside]).mean() < change / 3
    assert abs(difference[rim].mean() - difference[inside].mean()) < 0.015


def test_the_background_of_an_atlas_is_found_through_jpeg_ringing(tmp_path):
    inside = islands(192)
    atlas = load(save(tmp_path / "atlas.jpg", sunlit(192, 192) * inside[..., None], quality=95, subsampling=0))
    background = atlas_background(atlas, Encoding.of(atlas), np.ones((192, 192), bool))
    assert atlas[~inside].any(axis=1).mean() > 0.1
    assert background[~inside].mean() > 0.99
    assert not background[inside].any()


def test_a_crevice_in_an_island_is_surface_but_a_thin_gutter_is_not():
    atlas = sunlit(96, 96) * islands(96)[..., None]
    atlas[30:35, 20:40] = 4
    atlas[32, 22:38] = 0
    atlas[:, 85] = 0
    background = atlas_background(atlas, Encoding.of(atlas), np.ones((96, 96), bool))
    assert not background[30:35, 20:40].any()
    assert background[:, 85].all()


def test_ink_cracks_and_crushed_shadows_are_not_a_background():
    ink, cracks = sunlit(96, 96), sunlit(96, 96)
    ink[30:60, 30:60] = 0
    cracks[::12] = cracks[:, ::12] = 0
    crushed = (sunlit(96, 96) * np.linspace(-0.5, 1.5, 96).clip(0, 1)[:, None]).astype(np.uint8)
    crevices = sunlit(96, 96) * (np.random.default_rng(0).random((32, 32, 1)) > 0.2).repeat(3, 0).repeat(3, 1)
    for photo in (ink, cracks, crushed, crevices):
        assert atlas_background(photo, Encoding.of(photo), np.ones((96, 96), bool)) is None


@pytest.mark.parametrize(
    ("array", "options", "error", "message"),
    [
        (np.zeros((4, 4, 3), np.int64), {}, TypeError, "int64"),
        (np.zeros((3, 8, 8), np.uint8), {}, ValueError, "shape"),
        (np.zeros((0, 4, 3), np.uint8), {}, ValueError, "shape"),
        (np.broadcast_to(np.uint8(0), (16385, 16384)), {}, ValueError, "limit"),
        (np.zeros((4, 4), np.uint8), {"strength": np.nan}, ValueError, "strength"),
        (np.zeros((4, 4), np.uint8), {"mask": np.ones((4, 5))}, ValueError, "mask"),
        (np.zeros((4, 4), np.uint8), {"model": None}, ValueError, "no model None"),
    ],
)
def test_a_wrong_argument_is_named(array, options, error, message):
    with pytest.raises(error, match=message):
        delight(array, **options)


def test_importing_loads_no_heavy_library():
    code = "import sys, unshade; print(*{'bpy', 'onnxruntime', 'pyvips', 'PIL', 'OpenEXR'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_table_for_eight_bits_rounds_as_the_formula_does():
    encoding, steps = Encoding(np.dtype(np.uint8), linear=False), np.arange(256, dtype=np.uint8)
    assert np.array_equal(encoding.encode(encoding.decode(steps)), steps)
    light = np.random.default_rng(0).uniform(-0.1, 1.1, 100_000).astype(np.float32) ** 3
    assert np.abs(encoding.encode(light) - srgb(light).clip(0, 1) * 255).max() < 0.53


def dark_cloth(seed):
    """Its folds are crushed to black, some at the frame."""
    rng = np.random.default_rng(seed)
    folds = gaussian_filter(rng.normal(size=(192, 192)), 4)
    levels = 7 + 14 * folds / folds.std() + rng.normal(0, 1, folds.shape)
    return levels.clip(0).round().astype(np.uint8)[..., None].repeat(3, 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_folds_of_dark_cloth_are_not_a_background(seed):
    cloth = dark_cloth(seed)
    assert atlas_background(cloth, Encoding.of(cloth), np.ones((192, 192), bool)) is None


def test_folds_inside_an_object_on_black_are_lifted_with_their_cloth():
    photo = np.zeros((320, 320, 3), np.uint8)
    photo[32:-32, 32:-32] = sunlit(256, 256)
    photo[48:-48, 48:-48] = np.pad(dark_cloth(0), ((16, 16), (16, 16), (0, 0)), "linear_ramp", end_values=12)
    background = atlas_background(photo, Encoding.of(photo), np.ones((320, 320), bool))
    assert background[:32].all() and not background[32:-32, 32:-32].any()
    albedo = delight(photo)[64:-64, 64:-64].astype(int)
    is_edge = np.diff(photo[64:-64, 64:-64, 0] == 0, axis=1)
    assert (
        np.abs(np.diff(albedo, axis=1))[is_edge].mean()
        < 2 * np.abs(np.diff(photo[64:-64, 64:-64].astype(int), axis=1))[is_edge].mean()
    )


def test_an_albedo_that_would_clip_comes_down_as_a_whole():
    def backlit(log_photo, guide):
        """The left half needs four times the light."""
        result = np.zeros((1, 6, *log_photo.shape[2:]), np.float32)
        result[0, :3] = np.log(4) * (log_photo[0, 1] < log_photo[0, 1].mean())
        return [result]

    grain = np.random.default_rng(0).uniform(0.95, 1.05, (64, 64, 1))
    photo = (grain * np.repeat([0.4, 0.8], 32)[:, None] * [1, 0.9, 0.8]).astype(np.float32)
    for scale, level in ((1, 0.53), (0.25, 1)):
        layers = decompose(photo * np.float32(scale), model=Model("surface", backlit, backlit))
        albedo = layers["albedo"] / scale
        assert albedo[:, 32:] / photo[:, 32:] == pytest.approx(level, rel=0.03)
        assert np.corrcoef(albedo[:, :32, 0].ravel(), grain[:, :32].ravel())[0, 1] > 0.9
        np.testing.assert_allclose(albedo * layers["light"], photo, rtol=1e-5)
