import numpy as np
import pytest
import pyvips
import tifffile
from PIL import Image
from unshade import UnshadeError
from unshade.io.reading import read, read_stored

from tests.io.test_formats import PHOTO, PHOTO_AS, SHARED, error, needs_shared
from tests.support.pictures import linear, save, unit


@pytest.mark.parametrize("dtype", [*PHOTO_AS, "float64", "uint32"])
@pytest.mark.parametrize("layout", [{"rowsperstrip": 16}, {"tile": (16, 32), "compression": "zlib", "byteorder": ">"}])
@pytest.mark.parametrize("planar", [False, True])
def test_any_type_in_any_layout(tmp_path, dtype, layout, planar):
    pixels = (PHOTO_AS | {"float64": linear(PHOTO).astype(float), "uint32": PHOTO * np.uint32(0x1010101)})[dtype]
    pixels, layout = (np.moveaxis(pixels, 2, 0), layout | {"planarconfig": "separate"}) if planar else (pixels, layout)
    predictor = "compression" in layout and "uint" in dtype
    assert error(read(save(tmp_path / "a.tif", pixels, predictor=predictor, **layout)).pixels) < 0.0002


@pytest.mark.parametrize("predictor", ["none", "horizontal", "float"])
def test_floats_under_lzw(tmp_path, predictor):
    image = pyvips.Image.new_from_array(linear(PHOTO), interpretation="scrgb")
    image.tiffsave(str(tmp_path / "a.tif"), compression="lzw", predictor=predictor)
    assert np.array_equal(read(tmp_path / "a.tif").pixels, linear(PHOTO))


@pytest.mark.parametrize("bits", [1, 2, 4, 6, 10, 12, 14])
def test_any_depth(tmp_path, bits):
    values = np.random.default_rng(bits).integers(0, 2**bits, (5, 7, 3))
    rows = np.packbits((values[..., None] >> np.arange(bits)[::-1] & 1).reshape(5, -1), axis=1)
    path = save(tmp_path / "a.tif", rows, photometric="minisblack", metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        tags = {"ImageWidth": 7, "BitsPerSample": bits, "SamplesPerPixel": 3, "PhotometricInterpretation": 2}
        for name, value in tags.items():
            file.pages.first.tags[name].overwrite(value)
    assert np.abs(unit(read(path).pixels) - values / (2**bits - 1)).max() < 0.002


@pytest.mark.parametrize(
    ("mode", "options", "tolerance"),
    [
        *((mode, {}, 0.004) for mode in ("LAB", "YCbCr", "CMYK", "P", "1")),
        ("1", {"compression": "group4"}, 0.0001),
        ("RGB", {"compression": "jpeg", "quality": 98}, 0.01),
        ("YCbCr", {"compression": "jpeg", "quality": 98}, 0.01),
        ("RGB", {"compression": "lzma"}, 0.0001),
    ],
)
def test_colour_models_and_codecs(tmp_path, mode, options, tolerance):
    image = Image.fromarray(PHOTO).convert(mode)
    image.save(tmp_path / "a.tif", **options)
    expected = np.atleast_3d(image.convert({"1": "L", "P": "RGB"}[mode])) if mode in "1P" else PHOTO
    assert error(read(tmp_path / "a.tif").pixels, expected) < tolerance


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_grey_whose_zero_is_white(tmp_path, dtype):
    grey = PHOTO_AS[dtype][..., 1]
    path = save(tmp_path / "a.tif", 1 - grey if dtype == "float32" else ~grey, photometric="miniswhite")
    assert error(read(path).pixels[..., 0], grey) < 0.0001


@pytest.mark.parametrize("extras", [[0], [0, 0], [0, 2], [2, 0]])
@pytest.mark.parametrize("colours", [1, 3])
@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_an_extra_channel_is_alpha_only_if_the_file_says_so(tmp_path, extras, colours, dtype):
    colour, others = PHOTO_AS[dtype][..., :colours], PHOTO_AS[dtype][::-1, :, : len(extras)]
    options = {"photometric": "rgb" if colours == 3 else "minisblack", "planarconfig": "contig", "extrasamples": extras}
    path = save(tmp_path / "a.tif", np.dstack([colour, others]), **options)
    assert np.array_equal(read(path).pixels, np.dstack([colour, others[..., np.equal(extras, 2)]]))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_associated_alpha_is_divided_out_but_not_from_the_stored_values(tmp_path, dtype):
    white = 1 if dtype == "float32" else np.iinfo(dtype).max
    pixels = np.dstack([PHOTO_AS[dtype], np.full((40, 56), white)]) * 0.6
    pixels = (pixels if white == 1 else np.rint(pixels)).astype(dtype)
    path = save(tmp_path / "a.tif", pixels, extrasamples=["assocalpha"])
    result, stored = read(path).pixels, read_stored(path)
    assert error(result[..., :3]) < 0.002 and np.array_equal(result[..., 3], pixels[..., 3])
    assert stored.is_premultiplied and np.array_equal(stored.pixels, pixels)


def test_a_cut_tiff_of_an_unusual_kind_is_refused(tmp_path):
    path = save(tmp_path / "a.tif", PHOTO_AS["float16"], tile=(16, 16))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(UnshadeError, match="truncated"):
        read(path)


@needs_shared
def test_the_public_tiffs_are_read_as_pillow_reads_them():
    twelve, planar = SHARED / "12bit.cropped.tif", SHARED / "tiff_tiled_planar_16bit_RGB.tiff"
    assert np.allclose(unit(read(twelve).pixels)[..., 0], np.asarray(Image.open(twelve)) / 4095, atol=1e-5)
    assert np.array_equal(read(planar).pixels >> 8, Image.open(planar))


@pytest.mark.parametrize("dtype", ["uint8", "float16"])
def test_a_thumbnail_is_never_taken_for_the_photo(tmp_path, dtype):
    for name, subifds in (("page.tif", 0), ("raw.tif", 1)):
        with tifffile.TiffWriter(tmp_path / name) as file:
            file.write(PHOTO[::4, ::4], subfiletype=1, subifds=subifds or None)
            file.write(PHOTO_AS[dtype], photometric="rgb")
    assert error(read(tmp_path / "page.tif").pixels) < 0.0002
    with pytest.raises(UnshadeError, match="only thumbnails"):
        read(tmp_path / "raw.tif")
