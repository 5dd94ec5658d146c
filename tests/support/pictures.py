"""Test pictures, and ways to write and read them in each format."""

import struct
import zlib

import numpy as np
import OpenEXR
import pyvips
import tifffile
from PIL import Image
from unshade.imaging.colour import to_linear, to_srgb
from unshade.io import radiance

# Each space's red, green and blue in XYZ under D50, as its ICC profile gives them.
SRGB = np.array([[0.43607, 0.22249, 0.01392], [0.38515, 0.71687, 0.09708], [0.14307, 0.06061, 0.71410]])
DISPLAY_P3 = np.array([[0.51512, 0.24120, -0.00105], [0.29198, 0.69225, 0.04189], [0.15710, 0.06657, 0.78407]])
ADOBE_RGB = np.array([[0.60974, 0.31111, 0.01947], [0.20528, 0.62567, 0.06087], [0.14919, 0.06322, 0.74457]])


def sunlit(height=40, width=56, seed=0):
    """Grainy round stones with dark gaps between them, lit from the left, in 8-bit sRGB."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    relief, tone = np.zeros((2, height, width))
    for centre_y, centre_x, radius, base, shade in rng.random((height * width // 220 + 1, 5)):
        bulge = (7 + 6 * radius) ** 2 - (y - centre_y * height) ** 2 - (x - centre_x * width) ** 2
        top = np.where(bulge > 0, np.sqrt(np.abs(bulge)) + 4 * base, 0)
        tone, relief = np.where(top > relief, shade, tone), np.maximum(top, relief)
    slope = np.diff(relief, axis=1, prepend=relief[:, :1]).clip(-1.5, 1.5)
    light = 0.08 + 0.75 * (relief / 14).clip(0, 1) ** 1.5 * (1 + slope / 2)
    albedo = (0.85 + 0.3 * tone) * rng.uniform(0.88, 1.12, (height, width))
    return np.rint(to_srgb((albedo * light)[..., None] * [0.42, 0.34, 0.26]) * 255).astype(np.uint8)


def unit(pixels):
    """Stored values, with white at 1."""
    scale = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    return pixels.astype(np.float32) / np.float32(scale)


def linear(pixels):
    return to_linear(unit(pixels)) if pixels.dtype.kind == "u" else unit(pixels)


def srgb(pixels):
    return unit(pixels) if pixels.dtype.kind == "u" else to_srgb(unit(pixels))


def save(path, pixels, **options):
    suffix = path.suffix.lower()
    if suffix == ".exr":
        name = {1: "Y", 3: "RGB", 4: "RGBA"}[np.atleast_3d(pixels).shape[2]]
        OpenEXR.File(options, {name: np.ascontiguousarray(pixels)}).write(str(path))
    elif suffix == ".tif":
        tifffile.imwrite(path, pixels, **{"photometric": "rgb" if pixels.ndim == 3 else "minisblack", **options})
    elif suffix == ".hdr":
        path.write_bytes(run_length_hdr(pixels))
    elif pixels.dtype == np.uint8:
        Image.fromarray(pixels).save(path, **options)
    else:
        pyvips.Image.new_from_array(pixels, interpretation="auto").write_to_file(str(path), **options)
    return path


def load(path):
    suffix = path.suffix.lower()
    if suffix == ".exr":
        (channel,) = OpenEXR.File(str(path)).channels().values()
        return channel.pixels
    if suffix == ".tif":
        return tifffile.imread(path)
    if suffix == ".png":
        return pyvips.Image.new_from_buffer(path.read_bytes(), "").numpy()
    if suffix == ".hdr":
        return radiance.decode(path.read_bytes())
    with Image.open(path) as image:
        return np.asarray(image)


def run_length_hdr(pixels):
    """For values below 1. One exponent for the picture, stored as runs; the mantissas are stored as they are."""
    height, width, _ = pixels.shape
    data = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (height, width)
    for row in np.rint(pixels * 256).astype(np.uint8):
        planes = b"".join(bytes([width]) + plane.tobytes() for plane in row.T)
        data += bytes([2, 2, 0, width]) + planes + bytes([128 + width, 128])
    return data


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def icc_profile(primaries, gamma):
    """The smallest valid matrix profile."""

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *np.rint(np.array(values) * 65536).astype(int))

    white = xyz([0.9642, 1, 0.8249])
    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    tags = {b"wtpt": white, b"rTRC": curve, b"gTRC": curve, b"bTRC": curve}
    tags |= dict(zip((b"rXYZ", b"gXYZ", b"bXYZ"), map(xyz, primaries), strict=True))
    table, body = struct.pack(">I", len(tags)), b""
    start = 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data
    header = struct.pack(">I4xI12s12x4s28x", start + len(body), 0x02100000, b"mntrRGB XYZ ", b"acsp") + white[8:]
    return header.ljust(128, b"\0") + table + body


def retouch(path):
    """Paint on a file in a program that keeps its metadata."""
    image = pyvips.Image.new_from_buffer(path.read_bytes(), "").copy_memory()
    path.write_bytes(image.draw_rect(0, 1, 1, 4, 4, fill=True).write_to_buffer(path.suffix))
    assert b"unshade-output" in pyvips.Image.new_from_buffer(path.read_bytes(), "").get("xmp-data")
    return path
