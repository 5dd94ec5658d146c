"""Having the worker write a material's maps as they are shown."""

import re
from collections.abc import Generator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import bpy

from ...errors import UnshadeError
from ..nodes.appearance import Appearance
from ..nodes.photo_nodes import PhotoNodes
from ..uids import find
from . import sources
from .colour_spaces import conversion_to_srgb
from .job import Job
from .results import stem_of


@dataclass(frozen=True)
class Order:
    """It holds none of Blender's data, which an undo may free while the worker is at it."""

    stem: str
    source: str
    """Tells this material's earlier exports, which may be replaced, from all other files."""
    image_uids: dict[str, int]
    arguments: dict[str, Any]

    @classmethod
    def of(cls, nodes: PhotoNodes, shown: Appearance) -> "Order":
        source = f"{nodes.albedo.unshade.key} {nodes.albedo.name} {(nodes.material or nodes.tree).name_full}"
        uids = {role: image.session_uid for role, image in shown.images.items()}
        arguments = {"adjustments": asdict(shown.adjustments), "constants": shown.constants}
        stem = stem_of(nodes.photo_image or nodes.albedo.image).removesuffix("" if nodes.photo_image else "_albedo")
        return cls(stem, source, uids, arguments)


def write_maps(
    job: Job, order: Order, folder: Path, preset: str | None = None, frame: int | None = None
) -> Generator[None, None, dict[str, list[Path]]]:
    """The files, by the number of their UDIM tile or frame. That is empty for a single picture.

    With a `frame`, only the nearest to it is written of a sequence.
    """
    layers, kinds = {}, {}
    for role, uid in order.image_uids.items():
        if not (image := find(bpy.data.images, uid)):
            raise UnshadeError(f"its {role} was deleted meanwhile; export again")
        kinds[role] = image.source
        source = yield from sources.export(image, job.new_folder())
        reading, is_numbered = source.for_worker()["reading"], kinds[role] in ("TILED", "SEQUENCE")
        how = reading, conversion_to_srgb(source.colour_space) if role in ("albedo", "photo") else {}
        layers[role] = {_number(name) if is_numbered else "": (path, *how) for name, path in source.files.items()}
    numbers = list(layers["albedo"])
    if frame is not None and kinds["albedo"] == "SEQUENCE":
        numbers = [min(numbers, key=lambda number: abs(int(number) - frame))]
    written = {}
    for number in job.each(numbers):
        files = {role: file for role, each in layers.items() if (file := each.get(number) or each.get(""))}
        naming: dict[str, Any] = {"stem": order.stem, "preset": preset, "source": order.source, "number": number}
        paths = yield from job.call(
            "blender.worker.appearance:write_maps", sources=files, folder=folder, **naming, **order.arguments
        )
        written[number] = [Path(path) for path in paths]
    return written


def _number(name: str) -> str:
    """The last run of digits."""
    return str(re.findall(r"\d+", f"0_{name}")[-1])
