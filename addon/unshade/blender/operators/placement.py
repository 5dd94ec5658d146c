"""Where an imported material goes: on the selected objects, or on a plane of its own."""

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object

from ...options import SIZES
from ..scans.attributes import read
from ..uids import find_objects
from ..worker.protocol import Outcome

PLANE_SIZE = 2.0  # the longer side, as long as that of Blender's own plane
SUBDIVISIONS = (7, 9)  # in the viewport and in renders: 128 and 512 faces along a side
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
PLANE_ASPECT = "unshade_aspect"
"""On the mesh of an import's plane."""
BOX_AXES = np.array(
    [
        [(0, 1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, 0, 1)],
        [(1, 0, 0), (0, 1, 0)],
        [(0, -1, 0), (0, 0, 1)],
        [(1, 0, 0), (0, 0, 1)],
        [(1, 0, 0), (0, -1, 0)],
    ]
)
"""Right and up on a face that looks along +X, +Y, +Z, -X, -Y and -Z. Walls are upright, and nothing is mirrored."""


def surfaces(object_uids: list[int]) -> list[Object]:
    """Those of the objects that can take a material."""
    objects = find_objects(object_uids)
    shaped = [item for item in objects if item.type in ("MESH", "CURVE", "SURFACE", "FONT", "META")]
    return [item for item in shaped if not item.library and not item.data.library]


def assign(material: Material, item: Object) -> None:
    replaced, item.active_material = item.active_material, material
    if replaced and not replaced.users and not replaced.library:
        replaced.use_fake_user = True  # or Blender would drop it on saving
    if item.type == "MESH" and not item.data.uv_layers and not item.data.is_editmode:
        _project_box(item.data, np.abs(item.matrix_world.to_scale()))


def new_plane(name: str, aspect: float) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(_vertices(aspect), [], [range(4)])
    mesh.uv_layers.new().uv.foreach_set("vector", CORNERS.astype(np.float32).ravel())
    mesh[PLANE_ASPECT] = aspect
    plane = bpy.data.objects.new(name, mesh)
    plane.location = bpy.context.scene.cursor.location
    bpy.context.collection.objects.link(plane)
    return plane


def select_alone(plane: Object) -> None:
    context = bpy.context
    if context.mode == "OBJECT":  # the user may have gone on to edit something else
        for item in list(context.view_layer.objects.selected):
            item.select_set(False)
        plane.select_set(True)
        context.view_layer.objects.active = plane


def displace(plane: Object, outcome: Outcome) -> None:
    _inset_uvs(plane.data, outcome)
    plane.data.shade_smooth()  # a flat face would take the displaced slope, and the normal map's on top of that
    modifier = plane.modifiers.new("Subdivision", "SUBSURF")
    modifier.subdivision_type = "SIMPLE"
    modifier.levels, modifier.render_levels = SUBDIVISIONS
    plane.active_material.displacement_method = "BOTH"


def fit_planes(photo: Image, outcome: Outcome) -> None:
    """Give the photo's own planes the shape of its new maps, unless the user has reshaped them."""
    for mesh in bpy.data.meshes:
        is_own = PLANE_ASPECT in mesh and len(mesh.vertices) == 4 and not mesh.is_editmode and _shows(mesh, photo)
        if is_own and np.allclose([vertex.co for vertex in mesh.vertices], _vertices(mesh[PLANE_ASPECT]), atol=1e-5):
            mesh.vertices.foreach_set("co", _vertices(outcome.aspect).ravel())
            mesh[PLANE_ASPECT] = outcome.aspect
            uvs = np.array([uv.vector for layer in mesh.uv_layers[:1] for uv in layer.uv])
            if uvs.shape == CORNERS.shape and 0 < np.abs(uvs - CORNERS).max() <= 0.5 / SIZES[0]:
                _inset_uvs(mesh, outcome)
            mesh.update()


def _shows(mesh: Mesh, photo: Image) -> bool:
    trees = (material.node_tree for material in mesh.materials if material and material.node_tree)
    return not mesh.library and any(getattr(node, "image", None) == photo for tree in trees for node in tree.nodes)


def _vertices(aspect: float) -> np.ndarray:
    sides = np.minimum([aspect, 1 / aspect], 1) * PLANE_SIZE
    return np.pad((CORNERS - 0.5) * sides, ((0, 0), (0, 1))).astype(np.float32)


def _inset_uvs(mesh: Mesh, outcome: Outcome) -> None:
    """Half a pixel in, or the rim would take the opposite edge's height."""
    uvs = np.abs(CORNERS - 0.5 / np.array([outcome.width, outcome.height]))
    mesh.uv_layers[0].uv.foreach_set("vector", uvs.astype(np.float32).ravel())


def _project_box(mesh: Mesh, scale: np.ndarray) -> None:
    """UVs of one scale on every face, in which the object's longest side is 1."""
    if not mesh.polygons:
        return
    places, normals = read(mesh.vertices, "co", 3), read(mesh.polygons, "normal", 3)
    sides = read(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    vertices = read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
    places *= scale
    low, high = places.min(0), places.max(0)
    facing = np.repeat(np.hstack([normals, -normals]).argmax(1), sides)
    uvs = np.empty((len(vertices), 2), np.float32)
    for number, axes in enumerate(BOX_AXES):
        uvs[facing == number] = places[vertices[facing == number]] @ axes.T - np.minimum(axes @ low, axes @ high)
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.ravel() / np.float32((high - low).max() or 1))
