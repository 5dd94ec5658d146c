"""Fuses a subject's solids, unwraps them, and has Cycles bake the light and the albedo into the atlas."""

from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from .. import shaders, stage
from ..compositing import Compositor
from ..materials.fields import srgb
from ..mesh import Array
from . import Subject, paint
from .shapes import FLOOR, noise

VOXEL = 0.011
LOW_POLY_FACES = 600
GUTTER = 4  # texels
SAMPLES = 8  # for each one that is asked for: an atlas cannot be denoised across its seams


def bake(subject: Subject, path: Path, mesh_path: Path, size: int, samples: int) -> None:
    """Write the atlases to `path`, which must be in an empty folder, and the lit scan to `mesh_path`."""
    shot = subject.shot
    scene = stage.set_scene(shot, (size, size), samples)
    scan = next(thing for thing in scene.objects if thing.type == "MESH")
    stage.add_daylight(scene, shot)
    with stage.quiet():
        _fuse(scan, subject, size)
        albedo = lit = _baked(scan, size, 1, {"COLOR"})
        if subject.is_lit:
            lit = albedo * _baked(scan, size, samples * SAMPLES, {"DIRECT", "INDIRECT"})
            lit = lit / max(1, float(np.quantile(lit, 0.998)))  # as a camera would expose it
        if subject.is_low_poly:
            _decimate(scan, LOW_POLY_FACES / len(scan.data.polygons))
        _export(scan, lit, mesh_path)
    compositor = Compositor(scene, with_passes=False)
    stage.shoot(compositor, {"image": compositor.picture(lit), "albedo": compositor.picture(albedo)}, path)


def _fuse(scan: Any, subject: Subject, size: int) -> None:
    bpy.context.view_layer.objects.active = scan
    scan.select_set(True)
    scan.modifiers.new("fuse", "REMESH").voxel_size = VOXEL
    bpy.ops.object.modifier_apply(modifier="fuse")
    skin = bmesh.new()
    skin.from_mesh(scan.data)
    bmesh.ops.delete(skin, geom=[vertex for vertex in skin.verts if vertex.co.z < FLOOR])
    skin.to_mesh(scan.data)
    skin.free()

    mesh, rng = scan.data, subject.rng
    points, normals = (np.array([getattr(vertex, name) for vertex in mesh.vertices]) for name in ("co", "normal"))
    points += normals * noise(points, 9, rng, octaves=2)[:, None] * rng.uniform(0.0005, 0.003)
    mesh.vertices.foreach_set("co", points.ravel())
    tint = np.column_stack([paint.tint(subject.paint, points, normals, rng), np.ones(len(points))])
    for name, kind, field, values in (
        ("tint", "FLOAT_COLOR", "color", tint),
        ("place", "FLOAT_VECTOR", "vector", points * rng.uniform(1, 2.5)),
    ):
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, values.ravel())
    texture = next(node for node in mesh.materials[0].node_tree.nodes if node.type == "TEX_IMAGE")
    texture.projection, texture.projection_blend = "BOX", 0.2
    _decimate(scan, 0.5)
    scan.data.shade_smooth()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(angle_limit=1.0, margin_method="FRACTION", island_margin=min(GUTTER / 2 / size, 0.004))
    bpy.ops.object.mode_set(mode="OBJECT")


def _decimate(scan: Any, ratio: float) -> None:
    scan.modifiers.new("simplify", "DECIMATE").ratio = ratio
    bpy.ops.object.modifier_apply(modifier="simplify")


def _baked(scan: Any, size: int, samples: int, passes: set[str]) -> Array:
    """Linear RGB, bottom row first."""
    image = bpy.data.images.new("atlas", size, size, float_buffer=True)
    tree = scan.data.materials[0].node_tree
    tree.nodes.active = shaders.add_node(tree, "TexImage", image=image)
    bpy.context.scene.cycles.samples = samples
    bpy.ops.object.bake(type="DIFFUSE", pass_filter=passes, margin=GUTTER, margin_type="EXTEND")
    pixels = np.empty((size, size, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[..., :3]


def _export(scan: Any, lit: Array, path: Path) -> None:
    """As a scanning app would: one material, with an 8-bit texture."""
    image = bpy.data.images.new("scan", *lit.shape[:2])
    image.pixels.foreach_set(np.dstack([srgb(lit.clip(0, 1)), np.ones(lit.shape[:2])]).astype(np.float32).ravel())
    image.pack()
    scan.data.materials[0] = shaders.textured(image)
    for name in ("tint", "place"):
        scan.data.attributes.remove(scan.data.attributes[name])
    bpy.ops.export_scene.gltf(filepath=str(path), use_selection=True)
