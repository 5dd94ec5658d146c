import io
import struct
import sys
from pathlib import Path

import numpy as np
import OpenEXR
import pillow_heif
import pytest
import pyvips
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps
from unshade import delight
from unshade.io.orientation import as_stored, upright
from unshade.io.reading import read, read_stored

from tests.support import pictures
from tests.support.pictures import icc_profile, linear, load, png_chunk, save, srgb, sunlit, unit

SHARED = Path(__file__).parents[3] / "shared" / "files"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public format tests are not in ../shared/files")
ACES = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767)
PHOTO = sunlit()
PHOTO_AS = {
    "uint8": PHOTO,
    "uint16": PHOTO.astype(np.uint16) * 257,
    "float16": linear(PHOTO).astype(np.float16),
    "float32": linear(PHOTO),
}


@pytest.fixture
def copy(run, tmp_path):
    """What Unshade makes of a file when it changes nothing."""

    def copy(path, suffix=".png"):
        run(path, "-o", tmp_path / f"copy{suffix}", "--strength", 0)
        return load(tmp_path / f"copy{suffix}")

    return copy


def error(result, expected=PHOTO):
    assert result.shape == expected.shape
    return np.abs(srgb(result) - srgb(expected)).mean()


@pytest.mark.parametrize(
    ("suffix", "dtype", "options"),
    [
        *((suffix, "uint8", {}) for suffix in (".png", ".tif", ".bmp", ".tga")),
        (".tga", "uint8", {"rle": True, "orientation": 1}),
        (".webp", "uint8", {"lossless": True}),
        (".png", "uint16", {"interlace": True}),
        (".tif", "uint16", {"byteorder": ">", "compression": "zlib", "tile": (16, 16), "bigtiff": True}),
        *((suffix, dtype, {}) for suffix in (".tif", ".exr") for dtype in ("float16", "float32")),
        (".hdr", "float32", {}),
    ],
)
def test_lossless_copies_give_one_result(run, tmp_path, suffix, dtype, options):
    run(save(tmp_path / f"a{suffix}", PHOTO_AS[dtype], **options))
    albedo = load(tmp_path / ("a_albedo.exr" if "float" in dtype else "a_albedo.png"))
    assert error(albedo, delight(PHOTO)) < 0.004
    assert albedo.dtype == dtype or (suffix, dtype) == (".tif", "float16")


@pytest.mark.parametrize("suffix", [".png", ".tif", ".exr", ".hdr", ".jpg", ".webp", ".tga", ".bmp"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("grey", [False, True])
def test_any_depth_goes_to_any_format(copy, tmp_path, suffix, dtype, grey):
    pixels = PHOTO_AS[dtype][..., 1] if grey else PHOTO_AS[dtype]
    result = copy(save(tmp_path / "a.tif", pixels), suffix)
    result = np.atleast_3d(result)[..., 0] if grey else result
    assert error(result, pixels) < {".jpg": 0.012, ".hdr": 0.002}.get(suffix, 0.0001)


@pytest.mark.parametrize(("mode", "options"), [("RGB", {"progressive": True}), ("CMYK", {}), ("L", {})])
def test_kinds_of_jpeg(copy, tmp_path, mode, options):
    Image.fromarray(PHOTO).convert(mode).save(tmp_path / "a.jpg", quality=98, subsampling=0, **options)
    expected = np.asarray(Image.fromarray(PHOTO).convert("L")) if mode == "L" else PHOTO
    assert error(copy(tmp_path / "a.jpg"), expected) < 0.008


def test_cmyk_with_a_profile(copy, tmp_path):
    inks = pyvips.Image.new_from_array(PHOTO, interpretation="srgb").icc_transform(
        "cmyk", input_profile="srgb", black_point_compensation=True
    )
    inks.write_to_file(str(tmp_path / "a.jpg"), Q=98)
    assert error(copy(tmp_path / "a.jpg")) < 0.015


def test_a_jpeg_with_a_phones_harmless_quirk(copy, tmp_path):
    path = save(tmp_path / "a.jpg", PHOTO)
    data, expected = bytearray(path.read_bytes()), load(path)
    data[data.index(b"\xff\xda") + 12] = 0  # the scan's last coefficient, which a baseline decoder ignores
    path.write_bytes(data)
    assert error(copy(path), expected) < 0.002


def test_a_palette_with_transparency(copy, tmp_path):
    Image.fromarray(PHOTO).quantize(16).save(tmp_path / "a.png", transparency=3, bits=4)
    assert np.array_equal(copy(tmp_path / "a.png"), Image.open(tmp_path / "a.png").convert("RGBA"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_orientation_is_applied_once(copy, tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = save(tmp_path / f"a{suffix}", PHOTO, exif=exif)
    assert error(copy(path), np.asarray(ImageOps.exif_transpose(Image.open(path)))) < 0.002
    assert Image.open(tmp_path / "copy.png").getexif().get(ExifTags.Base.Orientation, 1) == 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_stored_values_are_set_upright_and_back(tmp_path, orientation):
    path = save(tmp_path / "a.tif", PHOTO, extratags=[(274, "H", 1, orientation)])
    turned = upright(read_stored(path).pixels, orientation)
    assert np.array_equal(turned, read(path).pixels) and np.array_equal(as_stored(turned, orientation), PHOTO)


def test_orientation_in_a_tiff(copy, tmp_path):
    path = save(tmp_path / "a.tif", np.rot90(PHOTO), extratags=[(274, "H", 1, 6)])
    assert np.array_equal(copy(path), PHOTO)


@pytest.mark.parametrize(
    ("primaries", "gamma", "dtype"),
    [
        (pictures.DISPLAY_P3, 2.19921875, np.uint8),
        (pictures.ADOBE_RGB, 2.19921875, np.uint8),
        (pictures.ADOBE_RGB, 2.19921875, np.uint16),
        (pictures.SRGB, 1, np.uint16),
        (pictures.ADOBE_RGB, 1, np.float32),
    ],
)
def test_profiles_are_honoured_and_alpha_passes_by(copy, tmp_path, primaries, gamma, dtype):
    colours = np.random.default_rng(0).integers(40, 256, (30, 30, 3), np.uint8)
    stored = (linear(colours) @ pictures.SRGB @ np.linalg.inv(primaries)) ** (1 / gamma)
    stored = np.dstack([stored, np.linspace(0, 1, 900).reshape(30, 30)])
    stored = (stored if dtype == np.float32 else np.rint(stored.clip(0, 1) * np.iinfo(dtype).max)).astype(dtype)
    path = save(tmp_path / "a.tif", stored, iccprofile=icc_profile(primaries, gamma), extrasamples=["unassalpha"])
    result = copy(path, ".tif")
    assert error(result[..., :3], colours) < (0.003 if dtype == np.uint8 else 0.001)
    assert np.array_equal(result[..., 3], stored[..., 3])


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp"])
def test_outputs_are_tagged_srgb_and_carry_no_location(copy, tmp_path, suffix):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "my garden"
    profile = icc_profile(pictures.DISPLAY_P3, 2.2)
    path = save(tmp_path / "a.jpg", PHOTO, exif=exif, xmp=b"<City>my garden</City>", icc_profile=profile)
    assert path.read_bytes().count(b"my garden") == 2
    copy(path, suffix)
    with Image.open(tmp_path / f"copy{suffix}") as image:
        assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(image.info["icc_profile"]))
        assert not image.getexif().get_ifd(ExifTags.IFD.GPSInfo)
        assert "my garden" not in str(image.info)
    assert b"my garden" not in (tmp_path / f"copy{suffix}").read_bytes()


def test_a_grey_profile_leaves_the_picture_grey(copy, tmp_path):
    path = save(tmp_path / "a.png", PHOTO[..., 1], icc_profile=pyvips.Image.profile_load("sgrey"))
    assert error(copy(path), PHOTO[..., 1]) < 0.001


def test_a_png_of_gamma_one_is_linear_and_stays_so(run, tmp_path):
    path = save(tmp_path / "a.png", np.rint(linear(PHOTO) * 65535).astype(np.uint16), keep=0)
    data = path.read_bytes()
    path.write_bytes(data[:33] + png_chunk(b"gAMA", struct.pack(">I", 100_000)) + data[33:])
    run(path)
    assert error(unit(load(tmp_path / "a_albedo.png")), delight(PHOTO)) < 0.002
    assert Image.open(tmp_path / "a_albedo.png").info["gamma"] == 1


@pytest.mark.parametrize(
    ("suffix", "dtype"), [(".png", np.uint16), (".tif", np.uint16), (".tif", np.float32), (".exr", np.float32)]
)
def test_every_bit_survives(copy, tmp_path, suffix, dtype):
    pixels = (np.random.default_rng(0).random((20, 30, 3)) * (65535 if dtype == np.uint16 else 50)).astype(dtype)
    assert np.array_equal(copy(save(tmp_path / f"a{suffix}", pixels), suffix), pixels)


@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [(".png", "uint8"), (".png", "uint16"), (".tga", "uint8"), (".webp", "uint8"), (".exr", "float16")],
)
def test_alpha_is_kept_exactly(run, tmp_path, suffix, dtype):
    white = 1 if suffix == ".exr" else np.iinfo(dtype).max
    alpha = (np.random.default_rng(0).uniform(-0.2, 1.2, (40, 56)).clip(0, 1) * white).astype(dtype)
    run(save(tmp_path / f"a{suffix}", np.dstack([PHOTO_AS[dtype], alpha])), "-o", tmp_path / f"b{suffix}")
    assert np.array_equal(load(tmp_path / f"b{suffix}")[..., 3], alpha)


def test_a_format_without_alpha_is_refused_only_if_there_is_some_to_lose(run, tmp_path):
    pixels = np.dstack([PHOTO, np.full((40, 56), 255, np.uint8)])
    run(save(tmp_path / "opaque.png", pixels), "-o", tmp_path / "a.jpg")
    pixels[0, 0, 3] = 254
    (line,) = run(save(tmp_path / "clear.png", pixels), "-o", tmp_path / "b.jpg", status=1)
    assert "alpha" in line


def test_exr_alpha_is_premultiplied(copy, tmp_path):
    pixels = np.dstack([linear(PHOTO), np.ones((40, 56), np.float32)]) / 4
    path = save(tmp_path / "a.exr", pixels)
    assert error(copy(path)[..., :3]) < 0.0001
    assert np.array_equal(copy(path, ".exr"), pixels)


def test_an_exr_keeps_its_windows_and_primaries_but_not_its_location(copy, tmp_path):
    windows = {"dataWindow": [[5, 7], [60, 46]], "displayWindow": [[0, 0], [99, 99]]}
    boxes = {name: tuple(np.array(box, np.int32)) for name, box in windows.items()}
    copy(save(tmp_path / "a.exr", linear(PHOTO), chromaticities=ACES, latitude=51.5, **boxes), ".exr")
    exr = OpenEXR.File(str(tmp_path / "copy.exr"))
    assert {name: np.array(exr.header()[name]).tolist() for name in windows} == windows
    assert np.allclose(exr.header()["chromaticities"], ACES)
    assert "latitude" not in exr.header()


@pytest.mark.parametrize(
    ("tag", "srgb_value", "aces_value"),
    [
        ("chromaticities", (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329), ACES),
        ("colorInteropID", "lin_rec709_scene", "lin_ap1_scene"),
    ],
)
def test_an_exrs_own_primaries_are_never_tagged_srgb(run, copy, tmp_path, tag, srgb_value, aces_value):
    assert error(copy(save(tmp_path / "a.exr", linear(PHOTO), **{tag: srgb_value}))) < 0.0001
    (line,) = run(save(tmp_path / "b.exr", linear(PHOTO), **{tag: aces_value}), "-o", tmp_path / "b.png", status=1)
    assert "write .exr" in line
    (line,) = run(tmp_path / "b.exr", "--maps", "light", "-o", tmp_path / "b.tif", status=1)
    assert "primaries" in line


def test_an_hdr_with_a_long_header(copy, tmp_path):
    path = save(tmp_path / "a.hdr", linear(PHOTO))
    path.write_bytes(path.read_bytes().replace(b"FORMAT", b"# merged from IMG_0001.CR2\n" * 300 + b"FORMAT"))
    assert error(copy(path)) < 0.004


def test_hdr_files_agree_with_blenders(copy, tmp_path):
    bpy = pytest.importorskip("bpy")
    ours = copy(save(tmp_path / "a.exr", linear(PHOTO) * 20), ".hdr")
    image = bpy.data.images.load(str(tmp_path / "copy.hdr"))
    assert np.allclose(np.reshape(image.pixels[:], (40, 56, 4))[::-1, :, :3], ours, rtol=0.02)
    image.save(filepath=str(tmp_path / "theirs.hdr"))
    bpy.data.images.remove(image)
    assert np.allclose(read(tmp_path / "theirs.hdr").pixels, ours, rtol=0.02)


def test_a_layered_exr_gives_its_combined_pass(copy, tmp_path):
    layers = {
        f"View.{name}.{c}": linear(PHOTO)[..., i] * scale
        for name, scale in (("AO", 0), ("Combined", 1))
        for i, c in enumerate("RGB")
    }
    OpenEXR.File({}, layers).write(str(tmp_path / "a.exr"))
    assert error(copy(tmp_path / "a.exr")) < 0.0001


@pytest.mark.parametrize("name", ["A.JPG", "png.jpg", "tiff.png", "png.exr", "png.dng", "tga", "石 畳 [1] é%d.png"])
def test_any_name_works(run, tmp_path, name):
    kind = {"A": "JPEG", "tiff": "TIFF", "tga": "TGA"}.get(Path(name).stem, "PNG")
    Image.fromarray(PHOTO).save(tmp_path / name, kind)
    run(tmp_path, "-o", tmp_path / "карты [x]", "--maps", "albedo,light")
    assert load(tmp_path / "карты [x]" / f"{Path(name).stem}_albedo.png").shape == PHOTO.shape


@pytest.mark.parametrize("size", [(1, 1), (1, 3), (3, 1), (2, 900)])
@pytest.mark.parametrize("suffix", [".png", ".tga", ".exr"])
def test_tiny_and_thin_files(copy, tmp_path, size, suffix):
    pixels = linear(sunlit(*size)) if suffix == ".exr" else sunlit(*size)
    assert np.array_equal(copy(save(tmp_path / f"a{suffix}", pixels), suffix).ravel(), pixels.ravel())


def write_heic(path, pixels, **options):
    mode = "RGB" if pixels.dtype == np.uint8 else "RGB;16"
    pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes()).save(path, quality=-1, chroma=444, **options)
    return path


def write_dng(path, highlight=0.1, exif=False):
    """A Bayer mosaic of a flat orange with a dark top, from a camera that sees in sRGB and was held upright."""
    mosaic = np.tile(np.array([[0.4, 0.2], [0.2, 0.1]]), (32, 48))
    mosaic[:16] /= 4
    mosaic[:8, :8] = highlight
    xyz_to_camera = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
    tags = [
        (274, "H", 1, 6),  # Orientation
        (33421, "H", 2, (2, 2)),  # CFARepeatPatternDim
        (33422, "B", 4, (0, 1, 1, 2)),  # CFAPattern
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50717, "H", 1, 65535),  # WhiteLevel
        (50721, "2i", 9, [part for value in xyz_to_camera for part in (value, 10000)]),  # ColorMatrix1
        (50728, "2I", 3, (1, 1) * 3),  # AsShotNeutral
    ]
    tifffile.imwrite(path, np.rint(mosaic * 65535).astype(np.uint16), photometric="cfa", extratags=tags)
    if exif:
        data, fields = bytearray(path.read_bytes()), Image.Exif()
        fields.endian = "<"
        fields.update({0x9003: "2024:05:01 10:00:00", 0xA001: 2, 0xA405: 26})
        with tifffile.TiffFile(path) as file:  # tifffile writes no EXIF, so its own name gives way to the pointer
            struct.pack_into("<HHII", data, file.pages.first.tags["Software"].offset, 0x8769, 4, 1, len(data))
        path.write_bytes(data + fields.tobytes(len(data))[14:])
    return path


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_heic(copy, tmp_path, dtype):
    result = copy(write_heic(tmp_path / "a.heic", PHOTO_AS[dtype]))
    assert result.dtype == dtype and error(result) < 0.004


@pytest.mark.parametrize(
    "tag", [{"icc_profile": pyvips.Image.profile_load("p3")}, {"color_primaries": 12, "transfer_characteristics": 13}]
)
def test_heic_in_display_p3(copy, tmp_path, tag):
    stored = srgb(linear(PHOTO) @ pictures.SRGB @ np.linalg.inv(pictures.DISPLAY_P3))
    assert error(copy(write_heic(tmp_path / "a.heic", np.rint(stored * 255).astype(np.uint8), **tag))) < 0.004


def test_dng_is_developed_upright_in_16_bits(copy, tmp_path):
    result = copy(write_dng(tmp_path / "a.DNG"))
    assert (result.shape, result.dtype) == ((96, 64, 3), np.uint16)
    assert np.allclose(linear(result)[48, 20], [0.4, 0.2, 0.1], atol=0.005)
    assert np.allclose(linear(result)[48, 56], [0.1, 0.05, 0.025], atol=0.005)


def test_a_highlight_does_not_change_the_exposure_of_a_raw_frame(tmp_path):
    dim, bright = (read(write_dng(tmp_path / f"{level}.dng", level)).pixels[48, 20] for level in (0.74, 0.9))
    assert np.array_equal(dim, bright)


def test_a_missing_extra_names_its_install_command(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    (line,) = run(write_dng(tmp_path / "b.dng"), status=1)
    assert "b.dng" in line and "pip install rawpy" in line


def test_an_ultra_hdr_jpeg_gives_its_ordinary_picture(copy, tmp_path):
    pyvips.Image.new_from_array(linear(PHOTO) * 3, interpretation="scrgb").uhdrsave(str(tmp_path / "a.jpg"))
    expected = pyvips.Image.jpegload(str(tmp_path / "a.jpg")).icc_transform("srgb", embedded=True).numpy()
    assert error(copy(tmp_path / "a.jpg"), expected) < 0.002


@pytest.mark.parametrize(("dtype", "bits"), [("uint8", 8), ("uint16", 10)])
def test_a_folder_run_reads_avif_and_names_what_it_cannot_read(run, tmp_path, dtype, bits):
    opaque = np.dstack([PHOTO_AS[dtype], np.full((40, 56), np.iinfo(dtype).max, dtype)])
    image = pyvips.Image.new_from_array(opaque, interpretation="auto")
    image.heifsave(str(tmp_path / "a.avif"), compression="av1", lossless=True, bitdepth=bits, effort=0)
    Image.fromarray(PHOTO).save(tmp_path / "b.gif")
    assert "b.gif: not an image that Unshade reads" in run(tmp_path, "--strength", 0, status=1)[-1]
    result = load(tmp_path / "a_albedo.png")
    assert result.dtype == dtype and error(result, opaque) < 0.002
    assert np.array_equal(result[..., 3], opaque[..., 3])


@pytest.mark.parametrize("suffix", [".jpg", ".heic"])
def test_the_focal_length_comes_from_exif(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.FocalLengthIn35mmFilm: 26}
    writer = write_heic if suffix == ".heic" else save
    assert read(writer(tmp_path / f"a{suffix}", PHOTO, exif=exif.tobytes())).focal_length == 26
    assert read(writer(tmp_path / f"b{suffix}", PHOTO)).focal_length is None


@needs_shared
def test_pngsuite_is_read_as_pillow_reads_it(copy):
    valid = list((SHARED / "pngsuite").glob("*.png"))
    assert valid
    for path in valid:
        pixels = np.atleast_3d(unit(copy(path)))
        pixels = pixels.reshape(*Image.open(path).size[::-1], -1)
        with Image.open(path) as image:
            grey16 = image.mode == "I;16"
            expected = unit(np.atleast_3d(image if grey16 else ImageOps.exif_transpose(image).convert("RGB")))
        assert np.abs(pixels[..., : 3 if pixels.shape[2] > 2 else 1] - expected).max() < 0.005, path.name


@needs_shared
def test_a_phones_heic_is_upright():
    assert read(SHARED / "arrow.heic").pixels.shape == (4032, 3024, 3)


def test_the_premultiplied_alpha_of_an_avif_is_divided_out(tmp_path):
    pixels = np.dstack([PHOTO, np.full((40, 56), 128, np.uint8)])
    Image.fromarray(pixels).save(tmp_path / "a.avif", quality=100, subsampling="4:4:4", alpha_premultiplied=True)
    assert error(read(tmp_path / "a.avif").pixels, pixels) < 0.01


def test_a_raw_file_gives_its_focal_length_and_time_but_not_its_colour_space(tmp_path):
    plain, path = read(write_dng(tmp_path / "a.dng")), write_dng(tmp_path / "b.dng", exif=True)
    picture = read(path)
    assert (picture.focal_length, picture.taken) == (26, "2024:05:01 10:00:00.")
    assert np.array_equal(picture.pixels, plain.pixels)
