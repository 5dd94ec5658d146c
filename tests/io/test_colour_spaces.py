"""Every way in which a file can state its colour space gives the same picture, or a refusal by name."""

import struct

import numpy as np
import pytest
import pyvips
from PIL import ExifTags, Image
from unshade import UnshadeError
from unshade.imaging.colour import to_srgb
from unshade.io.reading import read, read_stored

from tests.io.test_formats import write_heic
from tests.support import pictures
from tests.support.pictures import icc_profile, linear, png_chunk, save

COLOURS = np.random.default_rng(0).integers(40, 256, (32, 32, 3), np.uint8)
LIGHT = linear(COLOURS)
ADOBE, P3 = (LIGHT @ pictures.SRGB @ np.linalg.inv(space) for space in (pictures.ADOBE_RGB, pictures.DISPLAY_P3))
REC_2020 = LIGHT @ np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]).T
ADOBE_POINTS = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)


def stored(values, dtype=np.uint8):
    return np.rint(values.clip(0, 1) * np.iinfo(dtype).max).astype(dtype)


def error(path):
    picture = read(path)
    return np.abs(to_srgb(picture.encoding.decode(picture.pixels)) * 255 - COLOURS).mean()


def png_with(path, pixels, **chunks):
    data = save(path, pixels).read_bytes()
    path.write_bytes(data[:33] + b"".join(png_chunk(kind.encode(), chunks[kind]) for kind in chunks) + data[33:])
    return path


@pytest.mark.parametrize("tags", [{0xA001: 65535, 0xA005: {1: "R03"}}, {0xA001: 2}])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff"])
def test_adobe_rgb_named_by_exif(tmp_path, suffix, tags):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = tags
    options = {"quality": 100, "subsampling": 0} if suffix == ".jpg" else {"lossless": True}
    options |= {"tiffinfo": dict(exif)} if suffix == ".tiff" else {"exif": exif.tobytes()}
    assert error(save(tmp_path / f"a{suffix}", stored(ADOBE ** (1 / 2.2)), **options)) < 1.2


@pytest.mark.parametrize(
    ("values", "chunks"),
    [
        (to_srgb(P3), {"cICP": bytes([12, 13, 0, 1]), "gAMA": struct.pack(">I", 100_000)}),
        (to_srgb(REC_2020), {"cICP": bytes([9, 13, 0, 1])}),
        (LIGHT, {"cICP": bytes([1, 8, 0, 1])}),
        (REC_2020, {"cICP": bytes([9, 8, 0, 1])}),
        (LIGHT ** (1 / 1.8), {"gAMA": struct.pack(">I", 55556)}),
        (ADOBE ** (1 / 2.2), {"gAMA": struct.pack(">I", 45455), "cHRM": ADOBE_POINTS}),
        (to_srgb(LIGHT), {"gAMA": struct.pack(">I", 45455)}),
        (to_srgb(LIGHT), {"sRGB": b"\0", "gAMA": struct.pack(">I", 100_000)}),
    ],
)
def test_the_chunks_of_a_png(tmp_path, values, chunks):
    assert error(png_with(tmp_path / "a.png", stored(values, np.uint16), **chunks)) < 0.15


def test_the_gamma_of_a_grey_png(tmp_path):
    path = png_with(tmp_path / "a.png", stored(LIGHT[..., 0] ** (1 / 1.8)), gAMA=struct.pack(">I", 55556))
    assert np.abs(read(path).pixels.astype(int) - COLOURS[..., :1]).max() <= 1


@pytest.mark.parametrize(("values", "curve"), [(to_srgb(REC_2020), 13), (REC_2020, 8)])
def test_the_numbers_of_a_heif(tmp_path, values, curve):
    numbers = {"color_primaries": 9, "transfer_characteristics": curve}
    assert error(write_heic(tmp_path / "a.heic", stored(values, np.uint16), **numbers)) < 1


@pytest.mark.parametrize(("curve", "name"), [(16, "PQ"), (18, "HLG"), (9, "CICP 9/9")])
def test_hdr_and_log_curves_are_refused_by_name(tmp_path, curve, name):
    avif = save(tmp_path / "a.avif", COLOURS, speed=10)
    data = avif.read_bytes()
    start = data.index(b"nclx") + 4
    avif.write_bytes(data[:start] + struct.pack(">HH", 9, curve) + data[start + 4 :])
    heic = write_heic(tmp_path / "a.hif", COLOURS, color_primaries=9, transfer_characteristics=curve)
    for path in (avif, heic, png_with(tmp_path / "a.png", COLOURS, cICP=bytes([9, curve, 0, 1]))):
        with pytest.raises(UnshadeError, match=name):
            read(path)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_profiles_curve_applies_to_floats_even_past_white(tmp_path, dtype):
    profile, values = icc_profile(pictures.ADOBE_RGB, 2), np.sqrt(ADOBE).astype(dtype)
    assert error(save(tmp_path / "a.tif", values, iccprofile=profile)) < 0.3
    bright = read(save(tmp_path / "b.tif", np.full((2, 2), 3, dtype), iccprofile=profile))
    assert np.allclose(bright.pixels, 9, rtol=0.01)


def test_the_primaries_of_a_radiance_file(tmp_path):
    path = save(tmp_path / "a.hdr", (REC_2020 * 0.99).astype(np.float32))
    line = b"PRIMARIES=0.708 0.292 0.17 0.797 0.131 0.046 0.3127 0.329\n"
    path.write_bytes(path.read_bytes().replace(b"FORMAT", line + b"FORMAT"))
    assert error(path) < 1.5


def test_the_profile_of_a_bmp(tmp_path):
    old, profile = save(tmp_path / "a.bmp", stored(ADOBE**0.5)).read_bytes(), icc_profile(pictures.ADOBE_RGB, 2)
    extension = struct.pack("<16x4s52xII4x", b"DEBM", len(old) + 84 - 14, len(profile))
    (tmp_path / "a.bmp").write_bytes(
        old[:10] + struct.pack("<II", 138, 124) + old[18:54] + extension + old[54:] + profile
    )
    assert error(tmp_path / "a.bmp") < 0.7


@pytest.mark.parametrize(("profile", "is_converted"), [("srgb", False), ("p3", True)])
def test_stored_values_are_neither_turned_nor_converted(tmp_path, profile, is_converted):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = save(tmp_path / "a.png", COLOURS, exif=exif, icc_profile=pyvips.Image.profile_load(profile))
    file = read_stored(path)
    assert np.array_equal(file.pixels, COLOURS) and (file.orientation, file.is_converted) == (6, is_converted)
    assert np.array_equal(read(path).pixels, np.rot90(COLOURS, -1)) != is_converted


@pytest.mark.parametrize(
    "profile",
    [b"junk", pyvips.Image.profile_load("p3")[:200], pyvips.Image.profile_load("cmyk")],
    ids=["junk", "cut", "cmyk"],
)
def test_a_profile_that_cannot_apply_is_ignored_as_viewers_do(tmp_path, profile):
    assert error(save(tmp_path / "a.tif", COLOURS, iccprofile=profile)) < 0.01


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".avif"])
def test_a_profile_that_names_an_hdr_curve_is_refused_and_one_that_names_another_is_applied(tmp_path, suffix):
    def tagged(curve):
        profile = icc_profile(pictures.ADOBE_RGB, 2) + b"cicp" + bytes([0, 0, 0, 0, 9, curve, 0, 1])
        return save(tmp_path / f"a{suffix}", COLOURS, icc_profile=len(profile).to_bytes(4) + profile[4:])

    assert read_stored(tagged(13)).is_converted
    with pytest.raises(UnshadeError, match="HLG"):
        read(tagged(18))
