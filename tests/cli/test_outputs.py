import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from unshade import delight

from tests.support.pictures import linear, load, save, sunlit


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_without_o_the_albedo_goes_beside_the_photo(run, photo):
    run(photo, "--model", "surface", "--strength", 0.5, "--tileable")
    assert np.array_equal(load(photo.with_name("photo_albedo.png")), delight(sunlit(), strength=0.5, tileable=True))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_the_files_multiply_back_to_the_photo(run, tmp_path, dtype):
    pixels = {np.uint8: sunlit(), np.uint16: sunlit() * np.uint16(257), np.float32: linear(sunlit()) * 9}[dtype]
    run(save(tmp_path / "a.tif", pixels), "-o", f"{tmp_path}/maps.v2/", "--maps", "albedo,light")
    albedo, light = map(load, sorted((tmp_path / "maps.v2").iterdir()))
    assert albedo.dtype == dtype
    assert np.allclose(linear(albedo) * light, linear(pixels), rtol=6e-4 if dtype == np.uint8 else 1e-5, atol=0)


def test_a_mask_of_any_size_protects_what_is_black(run, photo, tmp_path):
    mask = np.zeros((20, 28), np.uint8)
    mask[:, 14:] = 255
    run(photo, "--mask", save(tmp_path / "mask.png", mask))
    albedo = load(tmp_path / "photo_albedo.png")
    assert np.array_equal(albedo[:, :26], sunlit()[:, :26])
    assert np.array_equal(albedo[:, 30:], delight(sunlit())[:, 30:])
    (line,) = run(photo, "--mask", save(tmp_path / "tall.png", mask.T), status=1)
    assert "tall.png is 20×28" in line


@pytest.mark.parametrize(
    ("output", "maps", "advice"),
    [("a.png", "albedo,light", "folder"), ("a.png", "light", ".exr"), ("a.gif", "albedo", ".png")],
)
def test_an_output_that_cannot_hold_the_maps_is_refused(run, photo, tmp_path, output, maps, advice):
    (line,) = run(photo, "-o", tmp_path / output, "--maps", maps, status=1)
    assert advice in line.partition(output)[2]
    assert names(tmp_path) == ["photo.png"]


@pytest.mark.parametrize("option", [("--maps", "shine"), ("--strength", "50"), ("--strength", "nan")])
def test_a_wrong_option_is_named(run, photo, capfd, option):
    with pytest.raises(SystemExit, match="2"):
        run(photo, *option)
    assert option[1] in capfd.readouterr().err


@pytest.mark.parametrize(
    "route", ["photo.png", "symbolic.png", "hard.png", "folder/photo.png", "new/../photo.png", "mask.png"]
)
def test_an_input_is_never_replaced(run, photo, tmp_path, route):
    mask = save(tmp_path / "mask.png", sunlit()[..., 0])
    (tmp_path / "symbolic.png").symlink_to(photo)
    (tmp_path / "hard.png").hardlink_to(photo)
    (tmp_path / "folder").symlink_to(tmp_path)
    before = photo.read_bytes(), mask.read_bytes()
    (line,) = run(photo, "-o", tmp_path / route, "--mask", mask, "--overwrite", status=1)
    assert "is an input" in line
    assert (photo.read_bytes(), mask.read_bytes()) == before


def test_a_wildcard_that_takes_in_earlier_results_de_lights_nothing_twice(run, photo, tmp_path):
    run(photo)
    assert run(*tmp_path.glob("*.png"))[-1] == "0 de-lit, 1 up to date, 0 failed"
    assert names(tmp_path) == ["photo.png", "photo_albedo.png"]


def test_photos_with_one_stem_get_an_output_each(run, photo, tmp_path):
    save(tmp_path / "photo.jpg", sunlit(8, 8))
    run(tmp_path, "-o", tmp_path / "out")
    assert load(tmp_path / "out" / "photo_jpg_albedo.png").shape == (8, 8, 3)
    assert load(tmp_path / "out" / "photo_png_albedo.png").shape == (40, 56, 3)


def test_photos_with_one_name_do_not_share_an_output(run, photo, tmp_path):
    (tmp_path / "day2").mkdir()
    twin = save(tmp_path / "day2" / "photo.png", sunlit(8, 8))
    assert "is taken by" in run(photo, twin, "-o", tmp_path / "out", status=1)[-1]
    assert [load(path).shape for path in (tmp_path / "out").iterdir()] == [(40, 56, 3)]


def test_a_folder_run_goes_on_past_a_bad_file_and_lists_it_last(run, photo, tmp_path):
    (tmp_path / "bad.png").write_bytes(photo.read_bytes()[:900])
    for clutter in ("notes.txt", "._photo.png", "Thumbs.db"):
        (tmp_path / clutter).write_text("no picture")
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="3" height="3"/>')
    lines = run(tmp_path, "-o", tmp_path / "out", status=1)
    assert [line[:5] for line in lines[:2]] == ["[1/2]", "[2/2]"]
    assert lines[2] == "1 de-lit, 0 up to date, 1 failed"
    assert "bad.png: truncated" in lines[3]
    assert names(tmp_path / "out") == ["photo_albedo.png"]


def test_a_second_run_does_only_what_is_missing_or_out_of_date(run, photo, tmp_path):
    def done(*options):
        return run(tmp_path, *options)[-1].removesuffix(", 0 failed")

    save(tmp_path / "wall_albedo.exr", linear(sunlit()))
    assert done() == "2 de-lit, 0 up to date"
    written = (tmp_path / "photo_albedo.png").stat().st_mtime_ns
    assert done() == "0 de-lit, 2 up to date"
    assert (tmp_path / "photo_albedo.png").stat().st_mtime_ns == written
    (tmp_path / "photo_albedo.png").unlink()
    assert done() == "1 de-lit, 1 up to date"
    save(photo, sunlit() // 2)
    assert done() == "1 de-lit, 1 up to date"
    assert done("--strength", 0.5) == "2 de-lit, 0 up to date"
    assert done("--strength", 0.5, "--maps", "albedo,light") == "2 de-lit, 0 up to date"
    for options in (["--size", 32], ["--square"], ["--detail", "full"], ["--corners", "2,2,50,3,52,38,3,36"]):
        assert done(*options) == "2 de-lit, 0 up to date"
    assert done(*options, "--device", "cpu") == "0 de-lit, 2 up to date"
    assert done("--mask", save(tmp_path / "mask.png", sunlit())) == "2 de-lit, 0 up to date"
    assert done("--mask", save(tmp_path / "mask.png", sunlit(seed=1))) == "2 de-lit, 0 up to date"


def test_a_folder_without_photos_is_an_error(run, tmp_path):
    assert "no photos" in run(tmp_path, status=1)[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_earlier_outputs_whole(run, photo, tmp_path):
    run(photo, "-o", tmp_path / "out", "--maps", "albedo,light", "--strength", 0.5)
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    room_for_albedo_only = sum(map(len, before.values())) // 2
    code = (
        "import resource, sys, unshade.cli.command;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room_for_albedo_only},) * 2);"
        "sys.exit(unshade.cli.command.main())"
    )
    command = [sys.executable, "-B", "-c", code, photo, "-o", tmp_path / "out", "--maps", "albedo,light"]
    result = subprocess.run(command, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "cannot be written" in line
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_ctrl_c_while_writing_leaves_nothing(run, photo, tmp_path, monkeypatch, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    (line,) = run(photo, status=130)
    assert "interrupted" in line
    assert names(tmp_path) == ["photo.png"]


def test_a_photo_that_is_named_in_two_ways_is_done_once(run, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(photo.name, tmp_path)[-1] == "1 de-lit, 0 up to date, 0 failed"
    assert names(tmp_path) == ["photo.png", "photo_albedo.png"]
