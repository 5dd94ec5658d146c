import bpy
import numpy as np
import pytest
from unshade.imaging import resample
from unshade.maps import HEIGHT_RANGE
from unshade.material.occlusion import REACH, occlusion

from tests.support.reliefs import noise


def stones(side):
    """A tiling height map of flat tops and steep gaps."""
    return 0.5 + 0.16 * np.tanh(2 * resample.resize(noise((128, 128), 3.5), (side, side), True) + 1)


def in_cycles(height, folder):
    """Its Ambient Occlusion node, seen from straight above."""
    side = len(height)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side - 1, y_subdivisions=side - 1, size=1 - 1 / side)
    mesh, scene, material = bpy.context.object.data, bpy.context.scene, bpy.data.materials.new("Occlusion")
    for vertex, rise in zip(mesh.vertices, height.ravel() * HEIGHT_RANGE, strict=True):
        vertex.co.z = rise
    mesh.materials.append(material)
    nodes = material.node_tree.nodes
    node = nodes.new("ShaderNodeAmbientOcclusion")
    node.inputs["Distance"].default_value = REACH
    material.node_tree.links.new(node.outputs["AO"], nodes["Material Output"].inputs["Surface"])
    bpy.ops.object.camera_add(location=(0, 0, 2))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", side, side
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 16, False, 1
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(folder / "ao.exr")
    bpy.ops.render.render(write_still=True)
    return np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (side, side, 4))[..., 0]


def test_it_is_what_cycles_renders(tmp_path):
    inner = np.s_[12:-12, 12:-12]
    rendered, ours = in_cycles(stones(192), tmp_path)[inner], occlusion(stones(192), True)[inner]
    assert rendered.min() < 0.6
    assert np.abs(ours - rendered).mean() < 0.025


@pytest.mark.parametrize("slope", [0, 0.5, 1, 2])
def test_the_bottom_of_a_groove_sees_the_cosine_of_its_walls(slope):
    groove = np.tile(np.abs(np.arange(129, dtype=np.float32) - 64) * slope / (129 * HEIGHT_RANGE), (129, 1))
    found = occlusion(groove, False)[64]
    assert found[64] == pytest.approx(np.cos(np.arctan(slope)), abs=0.025)
    assert found[32] == pytest.approx(1, abs=1e-5)  # a plane hides nothing from itself


def test_resolution_does_not_matter():
    coarse, fine = (occlusion(stones(side), True) for side in (256, 768))
    assert np.abs(resample.resize(fine, coarse.shape, True) - coarse).mean() < 0.015


def test_it_tiles():
    moved = occlusion(np.roll(stones(96), (30, 50), (0, 1)), True)
    assert np.array_equal(moved, np.roll(occlusion(stones(96), True), (30, 50), (0, 1)))
