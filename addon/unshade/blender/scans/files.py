"""Reading and writing mesh files with Blender's own importers and exporters."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...errors import UnshadeError
from . import attributes, vertex_colours


@dataclass(frozen=True)
class Format:
    read: Callable[[str], object]
    write: Callable[[str], object]
    holds_textures: bool = True
    needs_texture_files: bool = False
    """Its exporter passes over a packed image, or names the copy as the scan's own is named."""


def _gltf(kind: str) -> Format:
    return Format(
        lambda path: bpy.ops.import_scene.gltf(filepath=path),
        lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format=kind),
        needs_texture_files=kind != "GLB",
    )


FORMATS = {
    ".glb": _gltf("GLB"),
    ".gltf": _gltf("GLTF_SEPARATE"),
    ".obj": Format(
        lambda path: bpy.ops.wm.obj_import(filepath=path),
        lambda path: bpy.ops.wm.obj_export(filepath=path, export_colors=True, path_mode="STRIP"),
        needs_texture_files=True,
    ),
    ".fbx": Format(
        lambda path: bpy.ops.import_scene.fbx(filepath=path),
        lambda path: bpy.ops.export_scene.fbx(filepath=path, path_mode="COPY", embed_textures=True),
        needs_texture_files=True,
    ),
    ".ply": Format(
        lambda path: bpy.ops.wm.ply_import(filepath=path),
        lambda path: bpy.ops.wm.ply_export(filepath=path),
        holds_textures=False,
    ),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise UnshadeError(f"{path}: a scan's file ends in one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def read(path: Path) -> None:
    """Into an empty scene."""
    kind = format_of(path)
    if not path.is_file():
        raise UnshadeError(f"{path}: there is no such file")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    try:
        kind.read(str(path.absolute()))
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1].removeprefix("Error: ")
        raise UnshadeError(f"{path}: Blender cannot import it ({cause}); export it again") from error


def write(path: Path, scratch: Path) -> None:
    """The scene, without the originals of what was de-lit. The files that go with `path` take its name too."""
    kind = format_of(path)
    for mesh in filter(vertex_colours.is_delit, bpy.data.meshes):
        record = mesh.unshade
        attributes.remove(mesh, record.source)
        mesh.attributes[record.albedo].name = record.source
        vertex_colours.show(mesh, record.source)
    trees = [material.node_tree for material in bpy.data.materials if material.node_tree]
    nodes = [node for tree in trees for node in tree.nodes if node.type == "TEX_IMAGE" and node.image]
    images = dict.fromkeys(node.image for node in nodes if any(output.is_linked for output in node.outputs))
    for image in images if kind.needs_texture_files else ():
        if image.size[0] and not image.unshade.format:  # the hooks in `exporters` see to the albedos
            label = bpy.path.clean_name(Path(image.name).stem)
            _unpack(image, path.parent if path.suffix.lower() == ".obj" else scratch, f"{path.stem}_{label}")
    kind.write(str(path))


def _unpack(image: bpy.types.Image, folder: Path, stem: str) -> None:
    suffix = {"JPEG": ".jpg", "OPEN_EXR": ".exr"}.get(image.file_format, ".png")
    names = (f"{stem}{f'_{number}' if number > 1 else ''}{suffix}" for number in range(1, 10_000))
    path = next(folder / name for name in names if not (folder / name).exists())
    if suffix == ".png":
        image.file_format = "PNG"
    image.save(filepath=str(path), quality=100 if suffix == ".jpg" else 0)
    saved = bpy.data.images.load(str(path))
    saved.colorspace_settings.name, saved.alpha_mode = image.colorspace_settings.name, image.alpha_mode
    image.user_remap(saved)
