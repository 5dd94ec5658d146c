"""Plain data in, one layered EXR out: the part that drives Cycles, in Blender 4.2 and later.

Each light gets a view layer of its own, so one scene and one BVH serve them all.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import blender_images, shaders
from .compositing import Compositor
from .errors import GeneratorError
from .mesh import Array, Mesh
from .shot import Camera, Shot, axes

if bpy.app.version < (4, 2):
    raise GeneratorError(f"this is Blender {bpy.app.version_string}; the generator needs 4.2 or later")


def render(shot: Shot, path: Path, size: tuple[int, int], samples: int) -> None:
    """Write the frame to `path`, which must be in an empty folder."""
    scene = set_scene(shot, size, samples)
    scene.world = shaders.world(None)
    _add_layer(scene, "sky", shot).world_override = shaders.world(shot.sky)
    for number in range(len(shot.suns)):
        collection = bpy.data.collections.new(_add_layer(scene, f"sun{number}", shot).name)
        scene.collection.children.link(collection)
        _add_sun(collection, shot, number)
    scene.view_layers.remove(scene.view_layers[0])
    for layer in scene.view_layers:
        for collection in layer.layer_collection.children:
            collection.exclude = collection.name != layer.name
    compositor = Compositor(scene)
    scene_labels = compositor.scene_labels(shot) if shot.scene_labels else {}
    shoot(compositor, compositor.lights(shot) | compositor.labels("sky") | scene_labels, path)


def render_together(shot: Shot, path: Path, size: tuple[int, int], samples: int) -> None:
    """Write `image` from one ordinary render of the first sun and the sky: what the passes are measured against."""
    scene = set_scene(shot, size, samples)
    add_daylight(scene, shot)
    _add_layer(scene, "image", shot)
    scene.view_layers.remove(scene.view_layers[0])
    compositor = Compositor(scene)
    shoot(compositor, {"image": compositor.passes["image"]["Image"]} | compositor.labels("image"), path)


def set_scene(shot: Shot, size: tuple[int, int], samples: int) -> Any:
    scene = _fresh_scene(size, samples)
    _add_camera(scene, shot.camera)
    for mesh in shot.meshes:
        _add_mesh(scene.collection, mesh, shot)
    return scene


def add_daylight(scene: Any, shot: Shot) -> None:
    """The first sun and the sky, each with its share."""
    share = np.broadcast_to(shot.sun_share, 3)
    scene.world = shaders.world(shot.sky * (1 - share))
    _add_sun(scene.collection, shot, 0).color = share


def shoot(compositor: Compositor, layers: dict[str, Any], path: Path) -> None:
    compositor.write(layers, path.parent)
    with quiet():
        bpy.ops.render.render()
    try:
        (written,) = path.parent.glob("*.exr")  # each Blender names the file in its own way
        # On a full disk Blender leaves half a file and raises nothing. Such a file has no room to grow.
        with written.open("ab") as file:
            end = file.tell()
            file.write(bytes(1 << 16))
            file.truncate(end)
    except (OSError, ValueError) as error:
        raise GeneratorError(f"Blender could not write {path}; make room on that disk, and run again") from error
    written.replace(path)


@contextmanager
def quiet() -> Iterator[None]:
    """Blender prints up to hundreds of lines a render, from C. Those of a failed render arrive as an exception."""
    sys.stdout.flush()
    terminal = os.dup(1)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            yield
    finally:
        os.dup2(terminal, 1)
        os.close(terminal)


def can_denoise() -> bool:
    import _cycles

    return bool(_cycles.with_openimagedenoise)


def _fresh_scene(size: tuple[int, int], samples: int) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.use_persistent_data = True
    cycles = scene.cycles
    cycles.device = "GPU" if _enable_gpu() else "CPU"
    # Equal, fixed counts put every layer's samples at the same spots, so that edges line up exactly.
    cycles.samples = samples if can_denoise() else samples * 8
    cycles.use_adaptive_sampling = cycles.use_light_tree = False
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.max_bounces = cycles.diffuse_bounces = 3
    cycles.glossy_bounces = 1
    cycles.filter_width = 1.2
    cycles.use_denoising = can_denoise()
    cycles.denoising_prefilter, cycles.denoising_quality = "NONE", "FAST"
    return scene


def _enable_gpu() -> bool:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    if backend := best_backend(preferences):
        preferences.compute_device_type = backend
    return bool(backend)


def best_backend(preferences: Any) -> str | None:
    """Blender lists CUDA first, but on the same card only OptiX uses the ray-tracing hardware."""
    backends = [backend for backend, *_ in preferences.get_device_types(bpy.context) if backend != "NONE"]
    backends.sort(key=lambda backend: backend != "OPTIX")
    return next((b for b in backends if any(d.type == b for d in preferences.get_devices_for_type(b))), None)


def _add_layer(scene: Any, name: str, shot: Shot) -> Any:
    """All layers have the same passes: cached shaders keep their AOV offsets, and would write out of bounds."""
    layer = scene.view_layers.new(name)
    layer.use_pass_z = True
    layer.use_pass_diffuse_direct = shot.scene_labels
    for label, kind in shaders.labels_of(shot).items():
        aov = layer.aovs.add()
        aov.name, aov.type = label, kind
    return layer


def _link(collection: Any, data: Any) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    collection.objects.link(thing)
    return thing


def _place(thing: Any, rotation: Array, position: Any = (0, 0, 0)) -> None:
    """Cameras and lamps look down their -z."""
    thing.matrix_world = np.vstack([np.column_stack([rotation, position]), [0, 0, 0, 1]]).T.tolist()


def _add_camera(scene: Any, camera: Camera) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.lens = "HORIZONTAL", camera.focal * lens.sensor_width
    lens.clip_start, lens.clip_end = 0.01, 10_000
    scene.camera = _link(scene.collection, lens)
    _place(scene.camera, camera.rotation, camera.position)


def _add_sun(collection: Any, shot: Shot, number: int) -> Any:
    sun, lamp = shot.suns[number], bpy.data.lights.new("sun", "SUN")
    lamp.energy, lamp.angle = sun.strength, np.radians(sun.width)
    _place(_link(collection, lamp), axes(sun.direction))
    if number in shot.occluders:
        occluder = _add_mesh(collection, shot.occluders[number], shot)
        occluder.visible_camera = occluder.visible_diffuse = occluder.visible_glossy = False
    return lamp


def _add_mesh(collection: Any, mesh: Mesh, shot: Shot) -> Any:
    data = bpy.data.meshes.new("mesh")
    data.vertices.add(len(mesh.points))
    data.loops.add(mesh.quads.size)
    data.polygons.add(len(mesh.quads))
    data.attributes["position"].data.foreach_set("vector", mesh.points.astype(np.float32).ravel())
    data.loops.foreach_set("vertex_index", mesh.quads.astype(np.int32).ravel())
    data.polygons.foreach_set("loop_start", np.arange(0, mesh.quads.size, 4, dtype=np.int32))
    data.attributes.new("tint", "FLOAT_COLOR", "POINT").data.foreach_set("color", mesh.tint.astype(np.float32).ravel())
    data.attributes.new("place", "FLOAT2", "POINT").data.foreach_set("vector", mesh.uv.astype(np.float32).ravel())
    data.update(calc_edges=True)
    if not mesh.smooth:
        data.shade_flat()
    data.materials.append(shaders.surface(blender_images.texture(mesh.texture), shot))
    return _link(collection, data)
