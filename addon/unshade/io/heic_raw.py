"""The formats that need an optional library: HEIC from phones, and camera RAW."""

import importlib
from pathlib import Path
from types import ModuleType

import numpy as np
import pyvips

from ..imaging.encoding import Encoding
from .icc import in_srgb
from .picture import Header, Picture, Refusal

RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}


def decode_heic(path: Path) -> Picture:
    heif = _extra("pillow_heif", "HEIC", "pillow-heif").open_heif(path, convert_hdr_to_8bit=False)
    pixels = np.asarray(heif)
    image = pyvips.Image.new_from_array(pixels, interpretation="auto").copy()
    if profile := heif.info.get("icc_profile"):
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    elif heif.info.get("nclx_profile", {}).get("color_primaries") == 12:  # Display P3, named by its number
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", pyvips.Image.profile_load("p3"))
    return in_srgb(image)


def raw_header(path: Path) -> Header:
    rawpy = _extra("rawpy", "camera RAW", "rawpy")

    def decode() -> Picture:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            # No automatic exposure, so that the frames of one shoot stay alike. This gamma is sRGB's curve.
            pixels = raw.postprocess(use_camera_wb=True, no_auto_bright=True, gamma=(2.4, 12.92), output_bps=16)
        return Picture(pixels, Encoding(pixels.dtype, linear=False))

    with rawpy.RawPy() as raw:
        raw.open_file(str(path))
        return Header(raw.sizes.width, raw.sizes.height, False, None, decode)


def _extra(module: str, purpose: str, package: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise Refusal(f"reading {purpose} needs an extra; run: pip install {package}") from None
