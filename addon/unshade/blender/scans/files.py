"""Reading and writing mesh files with Blender's own importers and exporters."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...errors import UnshadeError
from ..client.results import set_tiles
from ..client.sources import path_of
from ..nodes.search import photos_in
from . import attributes, vertex_colours


@dataclass(frozen=True)
class Format:
    read: Callable[[str], object]
    write: Callable[[str], object]
    holds_textures: bool = True
    holds_unlit: bool = False
    """Otherwise its exporter takes only a texture that is wired straight to a Principled BSDF."""
    needs_texture_files: bool = False
    """Its exporter passes over a packed image, or names the copy as the scan's own is named."""


def _gltf(kind: str) -> Format:
    return Format(
        lambda path: bpy.ops.import_scene.gltf(filepath=path),
        lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format=kind),
        holds_unlit=True,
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
    for image in bpy.data.images:
        if "<UDIM>" in image.filepath:
            _find_tiles(image)


def _find_tiles(image: bpy.types.Image) -> None:
    """The importers take the name of a UDIM set for that of one missing file."""
    path = path_of(image)
    pattern = re.compile(re.escape(path.name).replace("<UDIM>", r"(1\d{3})"))
    if numbers := [int(match[1]) for file in path.parent.glob("*") if (match := pattern.fullmatch(file.name))]:
        image.source = "TILED"
        set_tiles(image, numbers)
        image.reload()


def write(path: Path, scratch: Path) -> None:
    """The scene, without the originals of what was de-lit. The files that go with `path` take its name too."""
    kind = format_of(path)
    for mesh in filter(vertex_colours.is_delit, bpy.data.meshes):
        record = mesh.unshade
        attributes.remove(mesh, record.source)
        mesh.attributes[record.albedo].name = record.source
        vertex_colours.show(mesh, record.source)
    for material in () if kind.holds_unlit else bpy.data.materials:
        _wire_plainly(material)
    trees = [material.node_tree for material in bpy.data.materials if material.node_tree]
    nodes = [node for tree in trees for node in tree.nodes if node.type == "TEX_IMAGE" and node.image]
    images = dict.fromkeys(node.image for node in nodes if any(output.is_linked for output in node.outputs))
    for image in images if kind.needs_texture_files else ():
        if image.size[0] and not image.unshade.format:  # the hooks in `exporters` see to the albedos
            label = bpy.path.clean_name(Path(image.name).stem)
            _unpack(image, path.parent if path.suffix.lower() == ".obj" else scratch, f"{path.stem}_{label}")
    kind.write(str(path))


def _wire_plainly(material: bpy.types.Material) -> None:
    """Scanning apps write glTF materials that are unlit, or multiply their texture by a factor."""
    if not (textures := photos_in(material)):
        return
    tree, texture = material.node_tree, textures[0]
    shader = next((node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
    if not shader:
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        shader.inputs["Roughness"].default_value = 1
        tree.links.new(shader.outputs["BSDF"], tree.get_output_node("CYCLES").inputs["Surface"])
        if texture.outputs["Alpha"].is_linked:
            tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])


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
