"""The generator's baked scans, and de-lighting one of them."""

import bpy
import numpy as np
import pytest
import unshade
from unshade.blender.scans.attributes import read
from unshade.scans.atlas import Texture
from unshade.scans.delighting import DelitScan
from unshade.scans.scan import Scan

from datagen import dataset
from datagen.frames import read_frame
from datagen.job import Job
from datagen.settings import Settings
from tests.support.scan_objects import levels
from tests.support.scans import SRGB, error_left

SIZE, RUIN_WITH_PAINT = 256, 14


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """The record, the layers, and the scan and texture in the .glb."""
    job = Job(
        tmp_path_factory.mktemp("scans"),
        Settings("scans", SIZE, 1, 2, families=["concrete"]),
        15,
        (RUIN_WITH_PAINT, 15),
    )
    for index in job.start():
        job.render(index)
    ((path, record),) = dataset.read_index(job.folder).items()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path.with_suffix(".glb")))
    (mesh,), (image,) = bpy.data.meshes, [image for image in bpy.data.images if image.packed_file]
    triangles = read(mesh.loops, "vertex_index", 1, np.int32).reshape(-1, 3)
    uv = read(mesh.uv_layers[0].uv, "vector", 2).reshape(-1, 3, 2)
    scan = Scan(read(mesh.vertices, "co", 3), triangles, np.zeros(len(uv), int), uv)
    return record, read_frame(path), scan, levels(image)


def at_faces(scan, *textures):
    u, v = (scan.uv.mean(1) * SIZE).astype(int).T
    return [texture[::-1][v, u] for texture in textures]


def test_the_mesh_wears_the_lit_atlas_under_the_recorded_sun(baked):
    record, frame, scan, texture = baked
    assert (record["shape"], record["paint"], record["light"]) == ("ruin", "clothes", "sun")
    np.testing.assert_allclose(texture, SRGB.encode(frame["image"]), atol=1)
    corners = scan.points[scan.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    image, albedo = at_faces(scan, frame["image"], frame["albedo"])
    towards = (image.sum(1) / (albedo.sum(1) + 1e-3)) @ (normals / np.linalg.norm(normals, axis=1, keepdims=True))
    assert np.cos(np.arctan2(towards[1], towards[0]) - np.radians(record["suns"][0]["azimuth"])) > 0.7


def test_cycles_light_comes_out_and_the_paint_stays(baked):
    _, frame, scan, texture = baked
    result = DelitScan(scan, [Texture(texture, SRGB)], unshade.delight).texture(0)
    after, before, truth = at_faces(scan, result, texture, SRGB.encode(frame["albedo"]))
    assert error_left(after, before, truth) < 0.3
    assert np.polyfit(*(np.log(each.mean(1) / 255 + 0.02) for each in (truth, after)), 1)[0] > 0.85
