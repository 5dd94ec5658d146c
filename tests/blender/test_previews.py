"""The coarse result that stands in while a window waits."""

import bpy
import numpy as np
import pytest
import pyvips
from unshade.blender.client import previews
from unshade.blender.client.worker_process import WORKER
from unshade.blender.operators import modal

from tests.support import studio
from tests.support.studio import load

SIZE = (1500, 1000)


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "wall.jpg"
    pyvips.Image.thumbnail(str(studio.SAMPLE), SIZE[0], height=SIZE[1], size="force").jpegsave(str(path))
    return path


@pytest.fixture
def at_preview(monkeypatch, photo):
    """`at_preview(action)` has each operator watched, and calls `action(image)` once its preview is on show."""
    photo.write_bytes(photo.read_bytes() + b"\0")  # or the worker would remember it, and need no preview

    def arrange(action):
        class Watched(modal.Job):
            def call(self, function, options=None, on_preview=None, **arguments):
                def shown(content):
                    on_preview(content)
                    action(shown_image())

                return super().call(function, options, shown, **arguments)

        monkeypatch.setattr(modal, "Job", lambda: Watched(is_watched=True))

    return arrange


def shown_image():
    (item,) = bpy.data.objects
    shader = next(node for node in item.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return shader.inputs["Base Color"].links[0].from_node.image


def state():
    slots = [(item.name, [slot.name for slot in item.material_slots]) for item in bpy.data.objects]
    trees = [material.node_tree for material in bpy.data.materials]
    images = [node.image.name for tree in trees for node in tree.nodes if node.type == "TEX_IMAGE"]
    return studio.inventory(), slots, images


def small(image):
    values = np.empty((*image.size[:][::-1], 4), np.float32)
    image.pixels.foreach_get(values.ravel())
    return pyvips.Image.new_from_array(values[..., :3]).resize(60 / image.size[0], vscale=40 / image.size[1]).numpy()


def on_a_texture(photo):
    studio.textured_plane(load(photo))
    return bpy.ops.unshade.delight


def on_a_new_plane(photo):
    return lambda: bpy.ops.unshade.import_photo(filepath=str(photo))


def on_a_bare_cube(photo):
    bpy.ops.mesh.primitive_cube_add(calc_uvs=False)
    return on_a_new_plane(photo)


def on_earlier_maps(photo):
    on_a_new_plane(photo)()
    return lambda: bpy.ops.unshade.corners(corners=(20, 10, 1490, 0, 1500, 1000, 0, 990))


@pytest.mark.parametrize("prepare", [on_a_texture, on_a_new_plane])
def test_a_small_albedo_comes_first_and_gives_way(photo, at_preview, prepare):
    click, seen = prepare(photo), []
    at_preview(lambda image: seen.append((image.size[0], small(image))))
    assert click() == {"FINISHED"}
    ((width, coarse),) = seen
    final = shown_image()
    assert width < SIZE[0] and final.size[:] == SIZE
    assert np.abs(coarse - small(final)).mean() < np.abs(small(final.unshade.photo) - small(final)).mean() / 3
    assert previews.ROLE not in {image.unshade.role for image in bpy.data.images} and len(bpy.data.materials) == 1


@pytest.mark.parametrize("prepare", [on_a_texture, on_a_new_plane, on_a_bare_cube, on_earlier_maps])
def test_an_interruption_leaves_no_trace_of_it(photo, at_preview, prepare):
    def interrupt(image):
        assert image.unshade.role == previews.ROLE
        raise OSError("interrupted")

    click = prepare(photo)
    before = state()
    at_preview(interrupt)
    with pytest.raises(RuntimeError, match="interrupted"):
        click()
    assert state() == before and not WORKER.process


def test_neither_a_save_nor_an_undo_step_keeps_it(photo, at_preview, tmp_path):
    def meanwhile(_image):
        bpy.ops.ed.undo_push(message="Meanwhile")
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)

    click = on_a_texture(photo)
    before = state()
    bpy.ops.ed.undo_push(message="Start")
    at_preview(meanwhile)
    click()
    bpy.ops.ed.undo_push(message="De-light")
    bpy.ops.ed.undo()
    assert state() == before
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (saved, _):
        assert saved.images == ["wall.jpg"]
