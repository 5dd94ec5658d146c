"""What can happen while the worker runs. Blender has no event loop here; scripts/try_window.py uses a real one."""

import subprocess
import time
from types import SimpleNamespace

import bpy
import pytest
from unshade.blender import command, job

from tests.blender import studio
from tests.blender.studio import load, save


@pytest.fixture
def meanwhile(monkeypatch):
    """`meanwhile(action)` calls `action(worker)` as soon as the real worker has started. Returns the workers."""
    workers = []

    def arrange(action):
        def start(*arguments, **options):
            workers.append(subprocess.Popen(*arguments, **options))
            action(workers[-1])
            return workers[-1]

        monkeypatch.setattr(job, "subprocess", SimpleNamespace(Popen=start, DEVNULL=subprocess.DEVNULL))
        return workers

    return arrange


@pytest.fixture
def original(tmp_path):
    return studio.textured_plane(load(save(tmp_path / "wall_1.png")))


def test_a_killed_worker_is_reported_and_changes_nothing(original, meanwhile):
    before = studio.inventory()
    meanwhile(lambda worker: worker.kill())
    with pytest.raises(RuntimeError, match=r"worker was stopped .* nothing was changed"):
        bpy.ops.unshade.delight()
    assert studio.inventory() == before


def test_cancelling_at_any_step_leaves_no_process_image_or_file(original, meanwhile, tmp_path):
    original.image.source = "SEQUENCE"
    painted = bpy.data.images.new("Painted", 8, 8)
    before, files = studio.inventory(), sorted(tmp_path.iterdir())
    workers = meanwhile(lambda worker: None)
    for last_step in range(1, 8):
        with job.Job() as work:
            steps = work.run([painted.session_uid, original.image.session_uid], tileable=False)
            for _ in range(last_step):
                next(steps)
            steps.close()
        assert (studio.inventory(), sorted(tmp_path.iterdir())) == (before, files)
    assert workers and all(worker.returncode for worker in workers)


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
        for _ in work.run([original.image.session_uid], tileable=False):
            seen.append(work.progress)
            time.sleep(0.002)
    assert seen == sorted(seen) and seen[0] == 0 and 0.8 < seen[-1] <= 1


def test_the_blender_command_takes_the_command_lines_options(tmp_path):
    path = save(tmp_path / "wall.png")
    assert command.run([str(path), "-o", str(tmp_path / "out.png"), "--strength", "0.5"]) == 0
    expected = studio.command_line_albedo(path, "--strength", "0.5")
    studio.assert_matches(studio.pixels(load(tmp_path / "out.png")), expected)
    assert command.run([str(tmp_path / "absent.png"), "-o", str(tmp_path / "none.png")]) == 1
