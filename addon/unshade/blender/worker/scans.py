"""The worker's side of de-lighting a scan. Blender hands over its meshes' arrays as they are, in .npy files."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ... import api
from ...errors import UnshadeError
from ...imaging.colour import Linear
from ...io.reading import read_header
from ...scans import joining, seams
from ...scans.atlas import Texture
from ...scans.delighting import DelitScan
from ...scans.light import part
from ...scans.scan import MAX_TEXELS, NO_COLOUR, VERTEX_COLOURS, Floats, Scan, sums, unit
from . import fixing, image_io
from .protocol import Call, Reading

Message = dict[str, Any]

WIDEST_FACE = 2  # in widths of its texture. Nothing was baked on a wider one, which would claim the others' texels


def find_atlases(call: Call, meshes: list[Message], images: list[Message]) -> list[bool]:
    """For each mesh, whether its textures were baked on it."""
    tiles = _Tiles(images)
    return [seams.is_atlas(_scan(mesh, tiles), tiles.textures) for mesh in meshes]


def delight(call: Call, meshes: list[Message], images: list[Message]) -> Message:
    """Returns each image's new files. A mesh with vertex colours gets `log_gain.npy` in its folder."""
    tiles = _Tiles(images)
    scans = [_scan(mesh, tiles) for mesh in meshes]
    kept = joining.originals(scans)
    scan, ends = joining.joined([scans[n] for n in kept]), np.cumsum([len(scans[n].triangles) for n in kept])
    del scans
    network = partial(api.delight, device=call.options.device)
    share = 0.9 / (1 + sum(texture.pixels[..., 0].size for texture in tiles.textures) / 2e8)
    delit = DelitScan(scan, tiles.textures, network, call.options.strength, part(call.progress, 0, share))

    if scan.colours is not None:
        for number, log_gain in zip(kept, np.split(delit.corner_log_gain(), ends[:-1]), strict=True):
            _save_log_gain(meshes[number], log_gain)
    files: list[list[Path]] = [[] for _ in images]
    steps = np.linspace(share, 1, len(tiles.loaded) + 1)
    for number, ((image, name), loaded) in enumerate(tiles.loaded.items()):
        (folder := call.folder / str(image)).mkdir(exist_ok=True)
        albedo = delit.texture(number, part(call.progress, steps[number], steps[number + 1]))
        albedo = fixing.repaired_albedo(albedo, loaded, name, images[image]["strokes"])
        files[image].append(image_io.write(folder / name, loaded.restored(albedo)))
    return {"files": files}


class _Tiles:
    """Every file of every image, each a texture of its own."""

    def __init__(self, images: list[Message]) -> None:
        paths = {(n, name): Path(path) for n, image in enumerate(images) for name, path in image["files"].items()}
        if (texels := sum(map(_texel_count, paths.values()))) > MAX_TEXELS:
            size = f"as much as {texels / 8192**2:.1f} of 8192×8192, past the limit of {MAX_TEXELS // 8192**2}"
            raise UnshadeError(f"its textures hold {size}; scale them down")
        self.images = images
        self.loaded = {key: image_io.load(path, Reading(**images[key[0]]["reading"])) for key, path in paths.items()}
        self.textures = [Texture(loaded.pixels, loaded.encoding) for loaded in self.loaded.values()]

    def numbers(self, image: int, uv: Floats) -> Any:
        """The texture under each of these triangles."""
        own = {int(name.rpartition(".")[2]): n for n, (owner, name) in enumerate(self.loaded) if owner == image}
        if not self.images[image]["is_tiled"]:
            return next(iter(own.values()))
        u, v = np.floor(uv.mean(1)).T
        tile = np.where((u >= 0) & (u < 10), 1001 + u + 10 * v, 0)
        return np.select([tile == number for number in own], list(own.values()), NO_COLOUR)


def _texel_count(path: Path) -> int:
    if path.suffix == ".npy":
        return int(np.load(path, mmap_mode="r")[..., 0].size)
    header = read_header(path)
    return header.width * header.height


def _array(mesh: Message, name: str) -> Any:
    return np.load(Path(mesh["folder"], f"{name}.npy"))


def _scan(mesh: Message, tiles: _Tiles) -> Scan:
    """In the world's axes."""
    matrix, loops, slots = np.array(mesh["matrix"]), _loops(mesh), _array(mesh, "slots")
    points, triangles = _array(mesh, "points") @ matrix[:3, :3].T + matrix[:3, 3], _array(mesh, "vertices")[loops]
    if not np.isfinite(points).all():
        raise UnshadeError(f"{mesh['name']} has vertices at no finite place; delete them")
    normals = unit(_array(mesh, "normals") @ np.linalg.pinv(matrix[:3, :3]).astype(np.float32))[loops]
    uv, textures = np.zeros((len(loops), 3, 2), np.float32), np.full(len(loops), NO_COLOUR, np.int32)
    used = {slot["uv_map"] for slot in mesh["slots"] if slot["image"] is not None}
    uv_maps = {number: np.nan_to_num(_array(mesh, f"uv{number}"), posinf=0, neginf=0) for number in used}
    for number, slot in enumerate(mesh["slots"]):
        wears = np.minimum(slots, len(mesh["slots"]) - 1) == number
        if slot["image"] is not None:
            mapping, given = np.array(slot["mapping"], np.float32), uv_maps[slot["uv_map"]]
            uv[wears] = given[loops[wears]] @ mapping[:2, :2].T + mapping[:2, 3]
            textures[wears] = tiles.numbers(slot["image"], uv[wears])
        elif slot["has_vertex_colours"]:
            textures[wears] = VERTEX_COLOURS
    is_wild = (np.abs(uv - np.roll(uv, 1, 1)) > WIDEST_FACE).any((1, 2))
    uv[is_wild], textures[is_wild] = 0, NO_COLOUR
    scan = Scan(points, triangles, textures, uv, normals)
    return replace(scan, colours=_colours(mesh)[_elements(mesh)]) if mesh["domain"] else scan


def _loops(mesh: Message) -> Any:
    """Of each triangle. A mirroring transform turns a mesh inside out, which reversing them undoes."""
    return _array(mesh, "loops")[:, :: -1 if np.linalg.det(mesh["matrix"]) < 0 else 1]


def _colours(mesh: Message) -> Linear:
    return _array(mesh, "colours")[:, :3]  # type: ignore[no-any-return]


def _elements(mesh: Message) -> Any:
    """The place in the colour attribute of each triangle's corners."""
    return _loops(mesh) if mesh["domain"] == "CORNER" else _array(mesh, "vertices")[_loops(mesh)]


def _save_log_gain(mesh: Message, corners: Floats) -> None:
    if mesh["domain"]:
        elements, count = _elements(mesh).ravel(), len(_colours(mesh))
        mean = (
            sums(elements, corners.reshape(-1, 3), count)
            / np.maximum(np.bincount(elements, minlength=count), 1)[:, None]
        )
        np.save(Path(mesh["folder"], "log_gain.npy"), mean.astype(np.float32))
