import threading
import zlib

import numpy as np
import pytest
import pyvips
from unshade import decompose
from unshade.cli import batch, delighting
from unshade.io import png
from unshade.pipeline import runtime

from tests.support.pictures import linear, load, save, sunlit, unit

DATA = ("normal", "height", "roughness")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_data_maps_are_stored_as_they_are_with_no_colour_space(run, tmp_path, dtype):
    pixels = {np.uint8: sunlit(), np.uint16: sunlit() * np.uint16(257), np.float32: linear(sunlit())}[dtype]
    run(save(tmp_path / "a.tif", pixels), "-o", tmp_path / "maps", "--maps", ",".join(DATA))
    for name, expected in decompose(pixels, maps=DATA).items():
        path = tmp_path / "maps" / f"a_{name}.png"
        stored = load(path)
        assert stored.dtype == (np.uint8 if dtype == np.uint8 and name != "height" else np.uint16)
        assert np.abs(unit(stored).squeeze() - expected).max() < 0.51 / np.iinfo(stored.dtype).max
        assert not any(tag in path.read_bytes().partition(b"IDAT")[0] for tag in (b"iCCP", b"gAMA", b"sRGB"))


@pytest.mark.parametrize(("suffix", "dtype"), [(".tif", np.uint16), (".exr", np.float32)])
def test_height_goes_to_any_deep_format(run, photo, tmp_path, suffix, dtype):
    run(photo, "-o", tmp_path / f"h{suffix}", "--maps", "height")
    stored = load(tmp_path / f"h{suffix}")
    assert stored.dtype == dtype
    assert np.abs(unit(stored).squeeze() - decompose(sunlit())["height"]).max() < 1e-5


@pytest.mark.parametrize(("model", "name", "output"), [("surface", "height", "a.jpg"), ("scene", "shading", "a.png")])
def test_a_format_that_cannot_hold_a_map_is_refused(run, photo, tmp_path, model, name, output):
    (line,) = run(photo, "--model", model, "--maps", name, "-o", tmp_path / output, status=1)
    assert name in line and ".exr" in line and not (tmp_path / output).exists()


def test_the_scene_files_multiply_back(run, photo, tmp_path):
    run(photo, "--model", "scene", "-o", tmp_path / "out", "--maps", "albedo,shading,shadow", "--strength", 0.7)
    albedo, shading, shadow = map(load, sorted((tmp_path / "out").iterdir()))
    np.testing.assert_allclose(linear(albedo) * shading * shadow, linear(sunlit()), rtol=1.1e-3)


def test_a_map_of_the_other_model_is_a_wrong_option(run, photo, capfd):
    with pytest.raises(SystemExit, match="2"):
        run(photo, "--maps", "albedo,shadow")
    assert "scene model" in capfd.readouterr().err


def test_a_missing_device_is_said_once(run, photo, tmp_path):
    missing = next(name for name in runtime.DEVICES if name not in runtime.candidates("auto"))
    save(tmp_path / "b.png", sunlit())
    (line,) = run(tmp_path, "--device", missing, status=1)
    assert f"{missing} is missing" in line


def test_a_folder_reads_and_writes_while_it_de_lights(run, tmp_path, monkeypatch):
    """The third photo's reading, the second's inference and the first's writing each wait for the other two."""
    meeting = threading.Barrier(3, timeout=60)

    def meeting_at(call, work):
        calls = []

        def wrapped(first, *others, **options):
            calls.append(first)
            if len(calls) == call:
                meeting.wait()
            return work(first, *others, **options)

        return wrapped

    for module, name, call in [(batch, "read", 3), (delighting, "make_maps", 2), (batch, "write", 1)]:
        monkeypatch.setattr(module, name, meeting_at(call, getattr(module, name)))
    for name in "abc":
        save(tmp_path / f"{name}.png", sunlit())
    assert run(tmp_path)[-1] == "3 de-lit, 0 up to date, 0 failed"


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1, 1), (40, 300, 2), (41, 33, 3), (2000, 1, 4)])
def test_a_png_of_many_strips_is_whole(monkeypatch, dtype, shape):
    monkeypatch.setattr(png, "STRIP", 200)
    pixels = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    pieces = list(png.encode(pixels, b"", b""))
    decoded = pyvips.Image.pngload_buffer(b"".join(pieces), fail_on="warning").numpy()
    assert np.array_equal(decoded.reshape(shape), pixels)
    stream = b"".join(piece[8 : 8 + int.from_bytes(piece[:4])] for piece in pieces[1:])
    assert len(zlib.decompress(stream)) == pixels.nbytes + len(pixels)  # which also checks the Adler-32
