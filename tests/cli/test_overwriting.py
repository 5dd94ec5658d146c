import os
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from unshade.cli.outputs import is_output
from unshade.io import drafts, png

from tests.support.pictures import load, png_chunk, retouch, save, sunlit

STAMPED = [".png", ".tif", ".exr", ".hdr", ".jpg", ".webp", ".tga"]


def taken_at(time):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"2024:05:01 {time}"}
    return exif


def test_someone_elses_picture_is_replaced_only_on_request(run, photo, tmp_path):
    theirs = save(tmp_path / "photo_albedo.png", sunlit(8, 8))
    (line,) = run(photo, status=1)
    assert "--overwrite" in line
    assert "is an input" in run(tmp_path, "--overwrite", status=1)[-1]
    assert load(theirs).shape == (8, 8, 3)
    run(photo, "--overwrite")
    assert load(theirs).shape == (40, 56, 3)


@pytest.mark.parametrize("suffix", STAMPED)
def test_its_own_output_is_replaced_unless_a_byte_has_changed(run, photo, tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    run(photo, "-o", path)
    run(save(photo, sunlit(32, 32)), "-o", path)
    assert load(path).shape == (32, 32, 3) and is_output(path)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert "--overwrite" in run(photo, "-o", path, status=1)[0]
    assert path.read_bytes() == data


def test_a_bmp_has_no_stamp_and_so_is_kept(run, photo, tmp_path):
    run(photo, "-o", tmp_path / "a.bmp")
    assert "--overwrite" in run(photo, "-o", tmp_path / "a.bmp", status=1)[0]


def test_a_retouched_map_outlives_every_run_without_overwrite(run, photo, tmp_path):
    run(photo)
    albedo = retouch(tmp_path / "photo_albedo.png")
    retouched = albedo.read_bytes()
    run(photo, status=1)
    run(tmp_path, "--strength", 0.5, status=1)
    assert run(tmp_path)[-1] == "0 de-lit, 1 up to date, 0 failed"
    assert "is kept" in run(tmp_path, "--maps", "albedo,normal")[1]
    assert albedo.read_bytes() == retouched and (tmp_path / "photo_normal.png").exists()


def test_a_file_that_unshade_cannot_read_is_not_replaced_but_an_empty_one_is(run, photo, tmp_path):
    theirs = tmp_path / "theirs.png"
    Image.fromarray(sunlit()).save(theirs, "GIF")
    assert "--overwrite" in run(photo, "-o", theirs, status=1)[0]
    assert theirs.read_bytes().startswith(b"GIF")
    theirs.write_bytes(b"")
    run(photo, "-o", theirs)
    assert load(theirs).shape == (40, 56, 3)


@pytest.mark.parametrize("other", ["day2/photo.png", "photo.jpg", "photo.png"])
def test_a_later_run_keeps_the_map_of_another_photo_with_the_same_stem(run, photo, tmp_path, other):
    (tmp_path / "day2").mkdir()
    albedo = tmp_path / "out" / "photo_albedo.png"
    run(photo, "-o", albedo.parent)
    before, twin = albedo.read_bytes(), save(tmp_path / other, sunlit(seed=1))
    (line,) = run(twin, "-o", albedo.parent, status=1)
    assert "another photo" in line and albedo.read_bytes() == before
    run(twin, "-o", albedo)
    assert albedo.read_bytes() != before


def test_the_time_of_the_shot_outlives_a_crop_and_parts_two_shots_of_one_view(run, tmp_path):
    path = tmp_path / "IMG_0001.jpg"
    run(save(path, sunlit(), exif=taken_at("10:00:00")))
    assert "another photo" in run(save(path, sunlit() // 2, exif=taken_at("17:00:00")), status=1)[0]
    run(save(path, sunlit()[9:, 20:], exif=taken_at("10:00:00")))
    assert load(tmp_path / "IMG_0001_albedo.png").shape == (31, 36, 3)


def test_a_photo_that_was_moved_or_edited_is_still_the_same_one(run, tmp_path):
    (tmp_path / "project" / "in").mkdir(parents=True)
    save(tmp_path / "project" / "in" / "a.png", sunlit(80, 112))
    run(tmp_path / "project" / "in", "-o", tmp_path / "project" / "out")
    project = (tmp_path / "project").rename(tmp_path / "moved")
    edited = (255 * (sunlit(80, 112) / 255) ** 0.7).astype(np.uint8)
    edited[10:30, 10:30] = 90
    Image.fromarray(edited).resize((168, 120)).save(project / "in" / "a.png")
    assert run(project / "in", "-o", project / "out")[-1].startswith("1 de-lit")
    photos = (project / "in").rename(project / "photos")
    assert run(photos, "-o", project / "out")[-1].startswith("0 de-lit, 1 up to date")
    assert run(photos, "-o", project / "out", "--strength", 0.5)[-1].startswith("1 de-lit")


def as_version_1(path):
    """As 0.3.0 wrote it: the same place and photo, another recipe, and no more."""
    data = path.read_bytes()
    old = re.sub(rb"unshade-output/2 (\w{16}-\w{16})[-\w]+", rb"unshade-output/1 \1-0123456789abcdef", data)
    if path.suffix == ".png":
        start, end = old.index(b"iTXt"), old.index(png.FIRST_CHUNK)
        old = old[: start - 4] + png_chunk(b"iTXt", old[start + 4 : end - 4]) + old[end:]
    path.write_bytes(old)
    return path


def test_an_output_of_version_1_is_no_photo_and_is_replaced_only_if_provably_untouched(run, photo, tmp_path):
    run(photo)
    albedo = as_version_1(tmp_path / "photo_albedo.png")
    assert run(tmp_path)[-1] == "1 de-lit, 0 up to date, 0 failed"
    old = as_version_1(albedo).read_bytes()
    metadata = old[old.index(b"iTXt") - 4 : old.index(png.FIRST_CHUNK)]
    edited = save(albedo, load(albedo) // 2).read_bytes()
    albedo.write_bytes(edited[:33] + metadata + edited[33:])
    assert "may be retouched" in run(tmp_path, status=1)[-1]
    albedo.write_bytes(old)
    assert "another photo" in run(save(photo, sunlit(seed=1)), status=1)[0]
    run(photo, "-o", tmp_path / "a.hdr")
    assert "may be retouched" in run(photo, "-o", as_version_1(tmp_path / "a.hdr"), status=1)[0]


def test_the_drafts_of_killed_runs_are_removed_and_those_of_living_runs_are_not(run, photo, tmp_path):
    killed, living, empty, theirs = (
        tmp_path / f"{name}.part" for name in (".unshade-1", ".unshade-2", ".unshade-3", "a")
    )
    for path in (killed, living, empty, theirs):
        path.write_bytes(b"half" * (path != empty))
    os.utime(empty, (0, 0))
    fcntl = pytest.importorskip("fcntl", reason="Windows tells drafts by their age alone")
    with living.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        run(photo)
    assert set(tmp_path.glob("*.part")) == {living, theirs}


@pytest.mark.parametrize(("refusals", "status"), [(2, 0), (99, 1)])
def test_an_output_that_another_program_holds_is_waited_for(run, photo, tmp_path, monkeypatch, refusals, status):
    rename, attempts = Path.replace, []

    def held(draft, target):
        attempts.append(draft)
        if len(attempts) <= refusals:
            raise PermissionError(13, "Access is denied", str(draft), 5, str(target))
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(drafts, "PAUSES", (0, 0, 0))
    (line,) = run(photo, status=status)
    assert ("close it in other programs" in line) == bool(status)
    assert len(list(tmp_path.iterdir())) == 2 - status


def test_two_plain_walls_under_one_fading_light_are_two_photos(run, tmp_path):
    def wall(seed):
        grain = np.random.default_rng(seed).normal(0, 8, (150, 200, 3))
        return save(tmp_path / "wall.png", (grain + np.linspace(200, 80, 200)[:, None]).astype(np.uint8))

    run(wall(0))
    assert "another photo" in run(wall(1), status=1)[0]


def test_a_photo_with_the_name_size_and_time_of_another_is_not_up_to_date(run, tmp_path):
    for seed, shoot in enumerate(["day1", "day2"]):
        (tmp_path / shoot).mkdir()
        os.utime(save(tmp_path / shoot / "IMG_0001.bmp", sunlit(seed=seed)), (1e9, 1e9))
    run(tmp_path / "day1", "-o", tmp_path / "out")
    assert "another photo" in run(tmp_path / "day2", "-o", tmp_path / "out", status=1)[-1]
