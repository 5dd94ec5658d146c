"""Plain data in, one layered EXR out: the part that drives Cycles, in Blender 4.2 and later.

Each light gets a view layer of its own, so one scene and one BVH serve them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from . import blender_images, shaders
from .lighting import Sun
from .mesh import Array, Mesh


@dataclass
class Camera:
    position: Sequence[float]
    target: Sequence[float]
    focal: float  # in picture widths
    roll: float = 0  # degrees


@dataclass
class Shot:
    """Everything that one frame shows."""

    meshes: list[Mesh]
    camera: Camera
    sky: Array  # equirectangular, bottom row first
    suns: list[Sun]
    sun_share: float  # `image` is sun0 × this + sky × the rest
    specular: float = 0.5
    occluders: dict[int, Mesh] = field(default_factory=dict)  # unseen things that shade one sun, by its number


def render(shot: Shot, path: Path, size: tuple[int, int], samples: int) -> None:
    """Write the frame to `path`, atomically."""
    scene = _fresh_scene(size, samples)
    _add_camera(scene, shot.camera)
    for mesh in shot.meshes:
        _add_mesh(scene.collection, mesh, shot.specular)
    scene.world = shaders.world(None)
    _add_layer(scene, "sky").world_override = shaders.world(shot.sky)
    for number, sun in enumerate(shot.suns):
        collection = bpy.data.collections.new(_add_layer(scene, f"sun{number}").name)
        scene.collection.children.link(collection)
        _add_sun(collection, sun)
        if number in shot.occluders:
            occluder = _add_mesh(collection, shot.occluders[number], 0)
            occluder.visible_camera = occluder.visible_diffuse = occluder.visible_glossy = False
    scene.view_layers.remove(scene.view_layers[0])
    for layer in scene.view_layers:
        for collection in layer.layer_collection.children:
            collection.exclude = collection.name != layer.name
    with TemporaryDirectory(dir=path.parent, prefix=".rendering-") as scratch:
        _write_layers_to(scene, Path(scratch), shot.sun_share)
        bpy.ops.render.render()
        (written,) = Path(scratch).glob("*.exr")
        written.replace(path)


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
    for backend, *_ in preferences.get_device_types(bpy.context):
        if backend != "NONE" and any(d.type == backend for d in preferences.get_devices_for_type(backend)):
            preferences.compute_device_type = backend
            return True
    return False


def _add_layer(scene: Any, name: str) -> Any:
    """All layers have the same passes: cached shaders keep their AOV offsets, and would write out of bounds."""
    layer = scene.view_layers.new(name)
    layer.use_pass_z = True
    for label, kind in shaders.LABELS.items():
        aov = layer.aovs.add()
        aov.name, aov.type = label, kind
    return layer


def _link(collection: Any, data: Any) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    collection.objects.link(thing)
    return thing


def _aim(thing: Any, backwards: Array, roll: float = 0) -> None:
    """Cameras and lamps look down their -z. Seen from straight above, +y is up."""
    x, y, z = backwards / np.linalg.norm(backwards)
    thing.rotation_mode = "ZXY" if abs(z) > 0.5 else "XYZ"
    if abs(z) > 0.5:
        thing.rotation_euler = (-np.arcsin(y), np.arctan2(x, z), np.radians(roll))
    else:
        thing.rotation_euler = (np.arccos(z), np.radians(roll), np.arctan2(x, -y))


def _add_camera(scene: Any, camera: Camera) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.lens, lens.clip_start = "HORIZONTAL", camera.focal * lens.sensor_width, 0.01
    scene.camera = _link(scene.collection, lens)
    scene.camera.location = camera.position
    _aim(scene.camera, np.subtract(camera.position, camera.target), camera.roll)


def _add_sun(collection: Any, sun: Sun) -> None:
    lamp = bpy.data.lights.new("sun", "SUN")
    lamp.energy, lamp.angle = sun.strength, np.radians(sun.width)
    _aim(_link(collection, lamp), sun.direction)


def _add_mesh(collection: Any, mesh: Mesh, specular: float) -> Any:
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
    data.materials.append(shaders.surface(blender_images.texture(mesh.texture), specular))
    return _link(collection, data)


def _write_layers_to(scene: Any, folder: Path, sun_share: float) -> None:
    """The compositor names the layers, so files are alike whichever Blender wrote them."""
    is_new = bpy.app.version >= (5, 0)
    if is_new:
        tree = scene.compositing_node_group = bpy.data.node_groups.new("frame", "CompositorNodeTree")
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
    passes = {}
    for layer in scene.view_layers:
        source = tree.nodes.new("CompositorNodeRLayers")
        source.layer = layer.name
        passes[layer.name] = source.outputs["Image"]
        if layer.name == "sky":
            passes |= {name: source.outputs[name] for name in shaders.LABELS} | {"depth": source.outputs["Depth"]}
    blend = tree.nodes.new("ShaderNodeMixRGB" if is_new else "CompositorNodeMixRGB")
    blend.inputs[0].default_value = sun_share
    tree.links.new(passes["sky"], blend.inputs[1])
    tree.links.new(passes["sun0"], blend.inputs[2])
    passes["image"] = blend.outputs[0]

    output = tree.nodes.new("CompositorNodeOutputFile")
    if is_new:
        output.directory, output.format.media_type = str(folder), "MULTI_LAYER_IMAGE"
    else:
        output.base_path = str(folder / "frame")
    output.format.file_format, output.format.color_depth, output.format.exr_codec = "OPEN_EXR_MULTILAYER", "16", "ZIP"
    if not is_new:
        output.layer_slots.clear()
    for name, socket in passes.items():
        if is_new:
            output.file_output_items.new("FLOAT" if socket.type == "VALUE" else "RGBA", name)
        else:
            output.layer_slots.new(name)
        tree.links.new(socket, output.inputs[name])
