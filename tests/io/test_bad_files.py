import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import pyvips
from unshade import UnshadeError
from unshade.io.reading import read, read_stored

from tests.io.test_formats import write_dng, write_heic
from tests.support.pictures import linear, png_chunk, save, sunlit

SRGB_PROFILE = pyvips.Image.profile_load("srgb")
SUFFIXES = [".jpg", ".png", ".tif", ".webp", ".tga", ".bmp", ".exr", ".hdr", ".heic", ".avif", ".dng"]


def whole(folder, suffix):
    path, pixels = folder / f"bad{suffix}", sunlit(96, 96)
    if suffix == ".dng":
        return write_dng(path)
    if suffix == ".heic":
        return write_heic(path, pixels)
    return save(path, linear(pixels) if suffix in (".exr", ".hdr") else pixels)


def refusal(run, path):
    (line,) = run(path, "-o", path.parent / "out" / "albedo.png", status=1)
    assert path.name in line
    assert not (path.parent / "out").exists()
    return line


def test_missing_empty_and_text_files(run, tmp_path):
    path = tmp_path / "bad.jpg"
    assert "no such file" in refusal(run, path)
    path.touch()
    assert "empty" in refusal(run, path)
    path.write_text("<html>404 Not Found</html>")
    assert "not an image" in refusal(run, path)


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_truncated_files(run, tmp_path, suffix, kept):
    path = whole(tmp_path, suffix)
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * kept)])
    assert "damaged" in refusal(run, path)


QUIRKS = {
    "none": (b"", b""),
    "stray bytes": (b"\xff\xdb", b"\0\1\2\xff\xdb"),
    "revision": (b"JFIF\0\1", b"JFIF\0\2"),
    "scan": (b"\x03\x11\0\x3f\0", b"\x03\x11\0\0\0"),
}


@pytest.mark.parametrize(("progressive", "quirk"), [(True, "stray bytes"), *((False, quirk) for quirk in QUIRKS)])
def test_a_truncated_jpeg_that_was_given_an_end_marker_whatever_its_quirks(run, tmp_path, progressive, quirk):
    path = save(tmp_path / "bad.jpg", sunlit(96, 96), progressive=progressive, quality=95, icc_profile=SRGB_PROFILE)
    clean = read(path).pixels
    assert QUIRKS[quirk][0] in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(*QUIRKS[quirk], 1))
    assert np.array_equal(read(path).pixels, clean)
    path.write_bytes(path.read_bytes()[:-700] + b"\xff\xd9")
    assert "truncated" in refusal(run, path)
    with pytest.raises(UnshadeError, match="truncated"):
        read_stored(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".exr", ".webp"])
def test_a_lack_of_memory_is_not_blamed_on_the_file(tmp_path, suffix):
    options = {".tif": {"compression": "zlib"}, ".png": {"compress_level": 1}, ".webp": {"method": 0}}.get(suffix, {})
    pixels = np.zeros((3000, 3000, 3), np.float16 if suffix == ".exr" else np.uint8)
    paths = save(tmp_path / f"small{suffix}", pixels[:9, :9]), save(tmp_path / f"large{suffix}", pixels, **options)
    code = (
        "import pathlib, psutil, resource, sys; from unshade.io.reading import read;"
        "read(pathlib.Path(sys.argv[1]));"
        "resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 2**24,) * 2);"
        "read(pathlib.Path(sys.argv[2]))"
    )
    result = subprocess.run([sys.executable, "-c", code, *paths], capture_output=True, text=True)
    assert "MemoryError" in result.stderr.splitlines()[-1]


def test_a_png_with_a_flipped_byte(run, tmp_path):
    path = whole(tmp_path, ".png")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert "damaged" in refusal(run, path)


def test_signed_samples(run, tmp_path):
    assert "8-bit, 16-bit or float" in refusal(run, save(tmp_path / "bad.tif", np.zeros((4, 4), np.int16)))


def test_a_line_break_in_a_name_stays_on_one_line(run, tmp_path):
    (line,) = run(tmp_path / "two\nlines\x1b[2J.jpg", status=1)
    assert r"two\nlines\x1b[2J.jpg" in line


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_the_header_alone_refuses_a_picture_past_the_limit(tmp_path):
    side = 30000
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    body = png_chunk(b"IDAT", zlib.compress(bytes(1000))) + png_chunk(b"IEND", b"")
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + body)
    for suffix, small, huge in [
        (".jpg", struct.pack(">HH", 96, 96), struct.pack(">HH", side, side)),
        (".tga", struct.pack("<HH", 96, 96), struct.pack("<HH", side, side)),
        (".bmp", struct.pack("<II", 96, 96), struct.pack("<II", side, side)),
        (".exr", struct.pack("<II", 95, 95), struct.pack("<II", side - 1, side - 1)),
        (".tif", struct.pack("<II", 1, 96), struct.pack("<II", 1, side)),
        (".hdr", b"-Y 96 +X 96", b"-Y 30000 +X 30000"),
    ]:
        path = whole(tmp_path, suffix)
        path.write_bytes(path.read_bytes().replace(small, huge))

    capped = 'ulimit -v 1000000 && OPENBLAS_NUM_THREADS=1 exec "$0" -m unshade "$1"'
    result = subprocess.run(["sh", "-c", capped, sys.executable, tmp_path], capture_output=True, text=True)

    assert result.returncode == 1
    assert result.stderr.count("30000×30000 pixels is past the limit") == 7, result.stderr
