"""What can happen while the worker runs. Blender has no event loop here; scripts/try_window.py uses a real one."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import time

import bpy
import numpy as np
import pytest
import unshade
from unshade.blender import command
from unshade.blender.client import delighting, job, worker_process
from unshade.blender.client.recipe import Recipe
from unshade.blender.client.worker_process import WORKER
from unshade.blender.worker import image_io
from unshade.blender.worker.protocol import Call, Reading, new_replies
from unshade.options import Options

from tests.support import studio
from tests.support.studio import load, save


@pytest.fixture
def meanwhile(monkeypatch):
    """`meanwhile(action)` calls `action(process)` once, as soon as the real worker has been given its work."""

    def arrange(action):
        def send(folder):
            del WORKER._send
            process = WORKER._send(folder)
            action(process)
            return process

        monkeypatch.setitem(vars(WORKER), "_send", send)

    return arrange


@pytest.fixture
def original(tmp_path):
    return studio.textured_plane(load(save(tmp_path / "wall_1.png")))


def test_a_second_click_reuses_the_worker_and_unregistering_ends_it(original):
    bpy.ops.unshade.delight()
    process = WORKER.process
    bpy.ops.unshade.delight()
    assert WORKER.process is process and process.poll() is None
    unshade.unregister()
    assert process.poll() is not None
    unshade.register()


def test_a_relative_path_follows_blenders_folder_not_the_workers(tmp_path, monkeypatch):
    WORKER.start()
    monkeypatch.chdir(save(tmp_path / "wall.png").parent)
    assert bpy.ops.unshade.import_photo(filepath="wall.png") == {"FINISHED"}


def test_an_idle_worker_ends_and_a_click_at_that_moment_still_works(original, monkeypatch):
    WORKER.stop()
    monkeypatch.setattr(worker_process, "IDLE_SECONDS", 0.1)
    idle = WORKER.start()
    assert idle.wait(60) == 0
    monkeypatch.setattr(worker_process, "IDLE_SECONDS", 300)
    monkeypatch.setitem(vars(WORKER), "_send", lambda _folder: vars(WORKER).pop("_send") and idle)
    assert bpy.ops.unshade.delight() == {"FINISHED"}


def test_the_worker_ends_when_its_parent_crashes_and_removes_the_jobs_folder(tmp_path):
    (folder := tmp_path / "job" / "call").mkdir(parents=True)
    Call("blender.worker.folders:photos", Options(), {"paths": ["a.jpg"]}, folder).write()
    script = "import os; from unshade.blender.client.worker_process import WORKER;"
    script += f"print(WORKER._send({ {'folder': str(folder)} }).pid, flush=True); os._exit(9)"
    pid = int(subprocess.run([sys.executable, "-c", script], capture_output=True).stdout.split()[-1])
    for _ in range(600):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
        if state[:1] in ("", "Z"):
            assert not folder.parent.exists()
            return
        time.sleep(0.1)
    os.kill(pid, 9)
    pytest.fail("the worker outlived its parent")


def test_a_killed_worker_is_reported_and_the_next_click_works(original, meanwhile):
    WORKER.stop()
    before = studio.inventory()
    meanwhile(lambda worker: worker.kill())
    with pytest.raises(RuntimeError, match=r"worker was stopped .* nothing was changed"):
        bpy.ops.unshade.delight()
    assert studio.inventory() == before
    assert bpy.ops.unshade.delight() == {"FINISHED"}
    WORKER.process.kill()  # and one that dies between clicks is not even noticed
    WORKER.process.wait()
    assert bpy.ops.unshade.delight() == {"FINISHED"}


@pytest.mark.parametrize(
    ("code", "words", "blames_memory"),
    [
        (-signal.SIGILL, "crashed (Illegal instruction", False),
        (0xC0000005, "crashed (0xc0000005)", False),
        (1, "ImportError: no DLL", False),
        (0xC0000017, "ran out", True),
    ],
)
def test_memory_is_blamed_only_when_the_exit_code_says_so(code, words, blames_memory):
    message = worker_process.ending(code, "Traceback\nImportError: no DLL\n")
    assert words in message and ("memory" in message) == blames_memory


def test_a_file_that_cannot_be_removed_is_no_failure(original, monkeypatch, tmp_path):
    def locked(*_arguments, **_options):
        raise OSError(errno.ENOTEMPTY, "A file in it is held open")

    with monkeypatch.context() as windows:
        windows.setattr(tempfile, "tempdir", str(tmp_path))
        windows.setattr(os, "rmdir", locked)
        assert bpy.ops.unshade.delight() == {"FINISHED"}
    assert list(tmp_path.glob("unshade-job-*"))


def test_a_new_worker_removes_what_killed_runs_left_long_ago(tmp_path, monkeypatch):
    for name, days in {"unshade-job-old": 2, "unshade-job-running": 0, "unshade-notes": 2}.items():
        (tmp_path / name / "part").mkdir(parents=True)
        os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
    WORKER.stop()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(worker_process, "IDLE_SECONDS", 0.1)
    assert WORKER.start().wait(60) == 0
    assert sorted(path.name for path in tmp_path.glob("unshade-*")) == ["unshade-job-running", "unshade-notes"]


def test_a_warmed_worker_serves_the_click_and_one_that_crashed_is_not_started_over(original):
    WORKER.stop()
    WORKER.warm_up("surface")
    process = WORKER.process
    WORKER.warm_up("surface")
    bpy.ops.unshade.delight()
    assert WORKER.process is process
    process.kill()
    process.wait()
    WORKER.warm_up("surface")
    assert WORKER.process is process


def test_half_a_reply_waits_for_the_rest(tmp_path):
    (path := tmp_path / "replies").write_bytes(b'["progress", 0.5]\n["val')
    with path.open("rb") as reader, path.open("ab", buffering=0) as writer:
        assert list(new_replies(reader)) == [["progress", 0.5]]
        writer.write(b'ue", 7]\n')
        assert list(new_replies(reader)) == [["value", 7]]


def test_cancelling_at_any_step_leaves_no_work_image_or_file(original, tmp_path):
    original.image.source = "SEQUENCE"
    painted = bpy.data.images.new("Painted", 8, 8)
    before, files = studio.inventory(), sorted(tmp_path.iterdir())
    WORKER.stop()
    for last_step in range(1, 8):
        with job.Job() as work:
            steps = delighting.delight(
                work, {image.session_uid: Recipe("scene") for image in (painted, original.image)}
            )
            for _ in range(last_step):
                next(steps)
            process = WORKER.process
            steps.close()
        assert (studio.inventory(), sorted(tmp_path.iterdir())) == (before, files)
    assert process.returncode
    assert bpy.ops.unshade.delight() == {"FINISHED"}


def test_oversized_pixels_are_refused_unread(tmp_path):
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, (16385, 16384, 1))
    with pytest.raises(unshade.UnshadeError, match="16384×16385 pixels is past the limit"):
        image_io.load(tmp_path / "a.npy", Reading())


@pytest.mark.parametrize("victim", ["material", "image", "node"])
def test_deleting_the_target_meanwhile_leaves_no_result(original, meanwhile, victim):
    deletions = {
        "material": lambda _: bpy.data.materials.remove(bpy.data.materials[0]),
        "image": lambda _: bpy.data.images.remove(original.image),
        "node": lambda _: studio.tree().nodes.remove(original),
    }
    meanwhile(deletions[victim])
    assert bpy.ops.unshade.delight() == {"CANCELLED"}
    assert all(image.name == "wall_1.png" for image in bpy.data.images)


def test_the_result_finds_its_place_after_an_undo_and_a_renaming(original, meanwhile):
    def undo_and_rename(_worker):
        bpy.ops.ed.undo()
        bpy.data.materials[0].name = bpy.data.images[0].name = "Stone"

    bpy.ops.ed.undo_push(message="Start")
    original.label = "Edited"
    bpy.ops.ed.undo_push(message="Edit")
    meanwhile(undo_and_rename)
    assert bpy.ops.unshade.delight() == {"FINISHED"}
    assert studio.feeding().image.name == "Stone_albedo"


def test_progress_rises_to_the_end(original):
    seen = []
    with job.Job() as work:
        for _ in delighting.delight(work, {original.image.session_uid: Recipe()}):
            seen.append(work.progress)
            time.sleep(0.002)
    assert seen == sorted(seen) and 0.7 < seen[-1] <= 1


def test_the_blender_command_takes_the_command_lines_options(tmp_path):
    path = save(tmp_path / "wall.png")
    assert command.run([str(path), "-o", str(tmp_path / "out.png"), "--strength", "0.5"]) == 0
    expected = studio.command_line_albedo(path, "--strength", "0.5")
    studio.assert_matches(studio.pixels(load(tmp_path / "out.png")), expected)
    assert command.run([str(tmp_path / "absent.png"), "-o", str(tmp_path / "none.png")]) == 1
