"""Wiring files that hold the adjusted maps straight to the shader, and putting everything back."""

import time
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Image, Material, Node, NodeLink, NodeSocket, NodeTree

from ...errors import UnshadeError
from ..client.colour_spaces import conversion_to_srgb
from ..client.exporting import Order, write_maps
from ..client.job import Job
from ..client.results import set_tiles
from ..client.sources import is_linear
from ..nodes import appearance
from ..nodes.blending import OUTPUTS, relink
from ..nodes.photo_nodes import PhotoNodes, all_in
from ..operators.modal import TICK, SteppingOperator
from ..properties import MATERIAL_MAPS
from .ungrouping import ungroup


@contextmanager
def standing_in(
    materials: Iterable[Material], roles: Collection[str], model_file: Path, beside: bool, ungrouped: bool = True
) -> Iterator[list[str]]:
    """For the albedo and the maps in `roles`. Gives what the user should be told.

    The files are put `beside` the model's if that will refer to them; otherwise they are temporary. Their names
    start with the model's, because an exporter that copies them replaces whatever has their name.
    `ungrouped` is for an exporter that does not look into node groups.
    """
    by_tree = {each.node_tree: all_in(each.node_tree) for each in materials if each.node_tree}
    found = dict.fromkeys(nodes for own in by_tree.values() for nodes in own)
    if not found:
        yield []
        return
    if SteppingOperator.running:
        raise UnshadeError("Unshade is at work; export when it is done")
    with Job() as job:
        folder = model_file.parent if beside else job.new_folder()
        for nodes in found:
            try:
                for _ in _stand_in(job, nodes, roles, folder, f"{model_file.stem}_"):
                    time.sleep(TICK)
            except UnshadeError as error:
                raise UnshadeError(f"{nodes.albedo.image.name} cannot be exported: {error}") from error
        for tree, own in by_tree.items():
            if ungrouped and any(nodes.tree != tree for nodes in own):
                ungroup(job.cleanup, tree)
        yield job.notes


def _stand_in(
    job: Job, nodes: PhotoNodes, roles: Collection[str], folder: Path, prefix: str
) -> Generator[None, None, None]:
    shown, undo = appearance.of_own_nodes(nodes), job.cleanup
    job.notes += [
        f"Your nodes for the {name} of {nodes.albedo.image.name} were not exported" for name in shown.left_out
    ]
    for role in set(MATERIAL_MAPS) - set(roles):
        shown.images.pop(role, None)
    shown.adjust(as_srgb=True)
    order = Order.of(nodes, shown)
    written = yield from write_maps(job, replace(order, stem=prefix + order.stem), folder, frame=_frame(nodes.albedo))

    _skip_reroutes(undo, nodes.tree)
    for role in ("albedo", *roles):
        if role in shown.images and (texture := nodes.texture(role)):
            undo.callback(bpy.data.images.remove, image := _load(written, role, texture.image))
            image = _linked(image, job) if nodes.tree.library else image
            undo.callback(setattr, texture, "image", texture.image)
            texture.image = image
        for link in nodes.entries(role) if role in roles else ():
            if link.is_muted:  # the exporters follow muted links too
                _replace_link(undo, link, None)
    if end := nodes.blend or nodes.layers:
        _bypass(undo, end, nodes.albedo, OUTPUTS)
    if "roughness" in shown.images and (node := nodes.converter("roughness")):
        _bypass(undo, node, nodes.texture("roughness"), ["Color"])


def _frame(texture: Node) -> int:
    """The number of the file that a sequence shows now."""
    user = texture.image_user
    index, length = bpy.context.scene.frame_current - user.frame_start, max(user.frame_duration, 1)
    return int(user.frame_offset + 1 + (index % length if user.use_cyclic else min(max(index, 0), length - 1)))


def _skip_reroutes(undo: ExitStack, tree: NodeTree) -> None:
    """The FBX exporter does not follow them."""
    for socket in [link.to_socket for link in tree.links if link.from_node.type == "REROUTE"]:
        if socket.node.type != "REROUTE" and (output := appearance.origin(socket)):
            _replace_link(undo, socket.links[0], output)


def _bypass(undo: ExitStack, node: Node, texture: Node, outputs: Iterable[str]) -> None:
    for output, name in zip(node.outputs, outputs, strict=False):
        for link in output.links:
            _replace_link(undo, link, texture.outputs[name])


def _replace_link(undo: ExitStack, link: NodeLink, output: NodeSocket | None) -> None:
    target = [(link.to_socket, link.is_muted)]
    undo.callback(relink, link.from_socket, target)
    if output:
        relink(output, target)
    else:
        link.id_data.links.remove(link)


def _load(written: dict[str, list[Path]], role: str, like: Image) -> Image:
    files = {n: next(path for path in paths if path.name.split(".")[0].endswith(role)) for n, paths in written.items()}
    path = next(iter(files.values()))
    patterns = {each.name.replace(f".{number}.", ".<UDIM>.") for number, each in files.items()}
    if len(patterns) > 1:
        raise UnshadeError(f"files of yours in {path.parent} have the names of its tiles; export to another folder")
    image = bpy.data.images.load(str(path))
    if like.source == "TILED":
        image.source, image.filepath = "TILED", str(path.with_name(patterns.pop()))
        set_tiles(image, [int(number) for number in files])
    if role != "albedo":
        image.colorspace_settings.is_data = True
    else:
        if (space := like.colorspace_settings.name) and not (is_linear(space) or conversion_to_srgb(space)):
            image.colorspace_settings.name = space
        image.alpha_mode = "STRAIGHT" if like.alpha_mode == "PREMUL" else like.alpha_mode
    return image


def _linked(image: Image, job: Job) -> Image:
    """A linked material can use only linked data, so the image goes through a library of its own."""
    path = str(job.new_folder() / "stand-in.blend")
    bpy.data.libraries.write(path, {image})
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.images = [image.name]
    job.cleanup.callback(bpy.data.libraries.remove, wanted.images[0].library)
    return wanted.images[0]
