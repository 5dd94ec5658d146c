"""TIFF files in: their first full-size page. tifffile reads the tags, and libvips decodes the usual kinds."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from ..imaging.encoding import Pixels
from . import tiff_samples, vips
from .colour_spaces import ColourSpace
from .picture import Header, Refusal, Stored
from .stamp import Stamp

MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
MIN_IS_WHITE, MIN_IS_BLACK, RGB, PALETTE, CMYK, YCBCR, LAB = 0, 1, 2, 3, 5, 6, 8
COLOURS = {MIN_IS_WHITE: 1, MIN_IS_BLACK: 1, RGB: 3, PALETTE: 1, CMYK: 4, YCBCR: 3, LAB: 3}
ASSOCIATED_ALPHA, UNASSOCIATED_ALPHA = 1, 2
USUAL = {(1, 8), (1, 16), (3, 32)}  # sample formats, where 1 is unsigned and 3 is float, with their bits
YCBCR_TO_RGB = [[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]]


def read_header(path: Path) -> Header:
    import tifffile

    def decode() -> Stored:
        with tifffile.TiffFile(path) as file:
            return _decode(path, _main_page(file))

    with tifffile.TiffFile(path) as file:
        page = _main_page(file)
        stamp = Stamp.find(str(page.tags.valueof("XMP")).encode())
        return Header(
            page.imagewidth, page.imagelength, page.dtype is not None and page.dtype.kind == "f", stamp, decode
        )


def exif_of(path: Path) -> dict[str, Any]:
    """Of a camera RAW, most of which are laid out as a TIFF."""
    import tifffile

    with tifffile.TiffFile(path) as file:
        return _exif(path, file.pages.first)


def _main_page(file: Any) -> Any:
    for page in file.pages:
        if not page.is_reduced:
            return page
    if file.pages.first.subifds:
        raise Refusal("its pages are only thumbnails; if it is camera RAW, give it the camera's extension or .dng")
    return file.pages.first


def _decode(path: Path, page: Any) -> Stored:
    kind, extras = page.photometric, list(page.extrasamples)
    if kind not in COLOURS or page.samplesperpixel < COLOURS[kind]:
        raise Refusal(f"its colour model is {getattr(kind, 'name', kind)}; save it as RGB, or name a RAW file .dng")
    # An extra channel is alpha only if the file says so: scanners and drones store infrared there. Old writers add a
    # fourth channel for alpha and say nothing.
    extras = extras or [UNASSOCIATED_ALPHA] * (page.samplesperpixel == COLOURS[kind] + 1)
    alphas = [index for index, extra in enumerate(extras) if extra in (ASSOCIATED_ALPHA, UNASSOCIATED_ALPHA)][:1]
    is_premultiplied = any(extras[index] == ASSOCIATED_ALPHA for index in alphas)
    if _suits_libvips(page, is_premultiplied):
        if kind == LAB:
            raise Refusal("it is Lab in a compression that is not read; save it with LZW, ZIP or none")
        image = pyvips.Image.tiffload_source(
            vips.source(path), page=page.index, access="sequential", fail_on="error", unlimited=True
        )
        pixels, is_premultiplied = vips.as_array(image), False  # libvips divides by an associated alpha
        colour, others = np.split(pixels, [pixels.shape[2] - page.samplesperpixel + COLOURS[kind]], axis=2)
    else:
        pixels = tiff_samples.read(page)
        colour, others = np.split(pixels, [COLOURS[kind]], axis=2)
        colour = _colours(colour, page)
    if not np.may_share_memory(colour, pixels) or others.shape[2] != len(alphas):
        pixels = np.dstack([colour, _like(others[..., alphas], colour)])
    orientation = int(page.tags.valueof("Orientation", 1))
    stored = vips.described(
        pixels,
        page.iccprofile or _named_space(page),
        _exif(path, page),
        orientation=orientation if 1 <= orientation <= 8 else 1,
        is_cmyk=kind == CMYK,
        is_premultiplied=is_premultiplied,
    )
    return replace(stored, space=None, is_converted=True) if kind == LAB else stored


def _suits_libvips(page: Any, is_premultiplied: bool) -> bool:
    """The usual kinds, and those that only it can decode, such as JPEG and fax."""
    if page.compression not in tiff_samples.BYTE_CODECS or page.fillorder != 1:
        return True
    is_plain = page.photometric in (MIN_IS_BLACK, RGB) and page.planarconfig == 1 and not is_premultiplied
    return (
        is_plain and page.compression in tiff_samples.USUAL_CODECS and (page.sampleformat, page.bitspersample) in USUAL
    )


def _colours(samples: Pixels, page: Any) -> Pixels:
    white = np.iinfo(samples.dtype).max if samples.dtype.kind in "ui" else 1
    if page.photometric == MIN_IS_WHITE:
        return white - samples
    if page.photometric == PALETTE:
        indices = samples[..., 0] >> (8 * samples.itemsize - page.bitspersample)
        return (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)[indices]
    if page.photometric == YCBCR:
        if tuple(page.tags.valueof("YCbCrSubSampling", (2, 2))) != (1, 1):
            raise Refusal("it is subsampled YCbCr; save it as RGB")
        image, middle = vips.as_image(samples), (white + 1) // 2
        return vips.as_array((image - [0, middle, middle]).recomb(YCBCR_TO_RGB).rint().cast(image.format))
    if page.photometric == LAB:  # under D50, as the colour engine takes it
        lightness, signed = samples[..., :1] * np.float32(100 / white), samples[..., 1:].view(f"i{samples.itemsize}")
        lab = vips.as_image(np.dstack([lightness, signed * np.float32(256 / (white + 1))])).copy(interpretation="lab")
        return vips.as_array(lab.icc_export(output_profile="srgb", depth=16))
    return samples


def _like(alpha: Pixels, colour: Pixels) -> Pixels:
    return alpha * np.uint16(257) if (alpha.dtype, colour.dtype) == (np.uint8, np.uint16) else alpha


def _exif(path: Path, page: Any) -> dict[str, Any]:
    """Under the names that libvips gives."""
    exif = page.tags.valueof("ExifTag") or {}
    if "InteroperabilityTag" in exif and not page.parent.is_bigtiff:  # tifffile gives only that directory's offset
        from PIL import ExifTags, Image

        with path.open("rb") as file:
            (tags := Image.Exif()).load_from_fp(file)
            exif["InteroperabilityIndex"] = tags.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
    return exif | {"SubSecTimeOriginal": exif.get("SubsecTimeOriginal", "")}


def _named_space(page: Any) -> ColourSpace | None:
    fractions = [*page.tags.valueof("PrimaryChromaticities", ()), *page.tags.valueof("WhitePoint", ())]
    if len(fractions) != 16 or not all(fractions):
        return None
    return ColourSpace(tuple(np.divide(fractions[::2], fractions[1::2])), 1 if page.dtype.kind == "f" else None)
