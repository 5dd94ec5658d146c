"""The render command and the folder that it writes."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from PIL import Image

from datagen import dataset, render, sheet
from datagen.dataset import DatasetError
from datagen.frames import read_frame
from datagen.job import Job
from datagen.settings import Settings


@pytest.fixture(autouse=True)
def keep_ctrl_c():
    handler = signal.getsignal(signal.SIGINT)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--size 8", "size must be from 16 to 2048, not 8"),
        ("--size 100000", "size must be"),
        ("--size big", "--size"),
        ("--seed -1", "seed must be"),
        ("--suns 0", "suns must be"),
        ("--samples 0", "samples must be"),
        ("--library-share nan", "library_share must be"),
        ("--count 0", "count must be"),
        ("--shard 2/2", "shard must be"),
        ("--shard 2", "--shard"),
        ("--kind rooms", "kind must be"),
        ("--families brick,brik", "'brik'"),
        ("--materials=", "materials is empty"),
        ("--kind streets --hdris skies", "hdris applies to surfaces and scans only"),
        ("--colour red", "--colour"),
    ],
)
def test_a_wrong_option_is_refused_by_name(tmp_path, capsys, options, named):
    with pytest.raises(SystemExit) as stop:
        render.main(["--out", str(tmp_path / "out"), "--count", "1", *options.split()])
    assert stop.value.code
    assert named in f"{stop.value.code} {capsys.readouterr().err.splitlines()[-1:]}"
    assert not (tmp_path / "out").exists()


def test_shards_in_any_order_make_the_same_frames(tiny, tmp_path, capsys):
    folder = tmp_path / "été #1 {x} [a]"
    render.main(["--out", str(folder), *tiny.options, "--shard", "1/2"])
    assert [path.stem for path in dataset.read_index(folder)] == ["000001", "000003", "000005"]
    assert "frame 3: 2 of 3, " in capsys.readouterr().out
    render.main(["--out", str(folder), *tiny.options, "--shard", "0/2"])
    tiny.assert_same(folder)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_without_redoing_or_litter(tiny, tmp_path, python, how):
    process = python("datagen/render.py", "--out", tmp_path, *tiny.options)
    while not any(tmp_path.glob(".draft-00000[2-5].exr-*")):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    process.send_signal(how)
    assert process.wait() == -how
    finished = {path: path.stat().st_mtime_ns for path in dataset.read_index(tmp_path)}
    assert 2 <= len(finished) < tiny.count
    render.main(["--out", str(tmp_path), *tiny.options])
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    tiny.assert_same(tmp_path)


def test_tidying_spares_the_draft_of_another_live_run(tmp_path):
    with dataset.drafting(dataset.frame_path(tmp_path, 3)) as draft:
        draft.write_text("under way")
        dataset.tidy(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["000003.exr"]


def test_other_settings_and_other_peoples_folders_are_refused(tiny, tmp_path):
    with pytest.raises(DatasetError, match="seed=7, not 8"):
        dataset.prepare(tiny.folder, replace(tiny.settings, seed=8))
    with pytest.raises(DatasetError, match="other families, with stucco"):
        dataset.prepare(tiny.folder, replace(tiny.settings, families=["brick"]))
    (tmp_path / "000001.json").write_text("mine")
    with pytest.raises(DatasetError, match=r"000001\.json but is not a dataset"):
        dataset.prepare(tmp_path, Settings())
    headers = {"{": "cannot be read", "[]": "not written by", json.dumps({"version": 2, "settings": {}}): "version 2"}
    for text, message in headers.items():
        (tmp_path / "dataset.json").write_text(text)
        with pytest.raises(DatasetError, match=message):
            dataset.prepare(tmp_path, Settings())


@pytest.mark.parametrize("kept", [0, 0.9])
def test_a_truncated_frame_is_named(tiny, tmp_path, kept):
    whole = dataset.frame_path(tiny.folder, 0).read_bytes()
    (tmp_path / "cut.exr").write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(DatasetError, match=r"cut\.exr is not a whole frame"):
        read_frame(tmp_path / "cut.exr")


def test_a_frame_that_cannot_be_written_whole_is_an_error_and_no_frame(tiny, tmp_path, python):
    resource = pytest.importorskip("resource")
    limit = dataset.frame_path(tiny.folder, 0).stat().st_size - 500  # as on a disk that fills up
    process = python(
        *("-B", "datagen/render.py", "--out", tmp_path, *tiny.options),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "000000.exr" in process.communicate()[0]
    assert process.returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["dataset.json"]


def test_a_tenth_of_the_subjects_are_held_out():
    splits = [dataset.split_of(f"city-0-{number}") for number in range(2000)]
    assert splits.count("validation") / 2000 == pytest.approx(0.1, abs=0.02)


def test_a_contact_sheet_shows_the_layers(tiny, tmp_path):
    options = [str(tiny.folder), "-o", str(tmp_path / "sheet.png"), "--width", "16", "--columns", "4"]
    sheet.main([*options, "--layers", "normal,image,depth"])
    with Image.open(tmp_path / "sheet.png") as picture:
        assert picture.size == (4 * (48 + sheet.GAP), 2 * (16 + sheet.CAPTION))
        assert picture.getpixel((8, 8))[2] > 230  # the normal points up
    with pytest.raises(SystemExit, match="no layer 'shadow0'"):
        sheet.main([*options, "--layers", "shadow0"])


@pytest.mark.skipif(not os.environ.get("UNSHADE_LONG_TESTS"), reason="renders 500 frames; set UNSHADE_LONG_TESTS=1")
def test_memory_stays_flat(tiny, tmp_path):
    job, megabytes = Job(tmp_path, tiny.settings, 500), []
    for index in job.start():
        job.render(index)
        megabytes.append(psutil.Process().memory_info().rss / 1e6)
    print([round(size) for size in megabytes[49::50]])
    assert min(megabytes[-50:]) - min(megabytes[50:100]) < 20


BLENDER = shlex.split(os.environ.get("BLENDER") or shutil.which("blender") or "")


@pytest.mark.skipif(not BLENDER, reason="needs a stock Blender on the path, or its command in BLENDER")
def test_a_stock_blender_renders_and_reports_failure(tiny, tmp_path):
    command = [*BLENDER, "-b", "-P", str(Path(render.__file__)), "--", "--out", str(tmp_path), *tiny.options]
    done = subprocess.run([*command, "--count", "1"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    ours, theirs = (read_frame(dataset.frame_path(folder, 0)) for folder in (tiny.folder, tmp_path))
    assert ours.keys() == theirs.keys()
    assert theirs["albedo"].mean() == pytest.approx(ours["albedo"].mean(), rel=0.05)
    refused = subprocess.run([*command, "--seed", "8"], capture_output=True, text=True)
    assert refused.returncode == 1
    assert "seed=7, not 8" in refused.stderr


def test_a_dataset_resumes_with_its_own_families_though_there_are_more(tiny, tmp_path):
    folder = shutil.copytree(tiny.folder, tmp_path / "older")
    dataset.frame_path(folder, 3).unlink()
    job = Job(folder, replace(tiny.settings, families=None), tiny.count)
    for index in job.start():
        job.render(index)
    tiny.assert_same(folder)
