"""`blender --command unshade scan.glb -o clean.glb`"""

import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from ...cli.paths import expanded
from ...errors import UnshadeError
from ...options import Options
from ..client.job import Job
from ..client.sources import path_of
from . import colouring, delight, files

POLL_SECONDS = 0.02


def is_for_scans(arguments: list[str]) -> bool:
    return any(Path(argument).suffix.lower() in files.FORMATS for argument in arguments)


def run(arguments: list[str]) -> int:
    parser = ArgumentParser("blender --command unshade", description="Remove the light from photogrammetry scans.")
    parser.add_argument("scans", nargs="+", type=Path, metavar="SCAN", help=f"a file: {', '.join(files.FORMATS)}")
    parser.add_argument("-o", "--output", help="a file, or a folder (default: NAME_albedo beside each scan)")
    parser.add_argument("--strength", type=float, default=1, help="0 keeps the light, and 1 removes it (default: 1)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist, but never a scan's own")
    given = parser.parse_args(arguments)
    try:
        Options(strength=given.strength)
    except ValueError as error:
        parser.error(str(error))
    given.scans = [scan for pattern in given.scans for scan in expanded(pattern)]
    output = Path(given.output or "")
    is_file = bool(output.suffix) and not output.is_dir() and not given.output.endswith(("/", "\\"))
    if is_file and len(given.scans) > 1:
        parser.error(f"{output} is one file, and there are {len(given.scans)} scans; give a folder")
    failures, protected = [], list(given.scans)
    for scan in given.scans:
        folder = output if given.output else scan.parent
        target = output if is_file else folder / f"{scan.stem}_albedo{scan.suffix}"
        try:
            protected += _convert(scan, target, given.strength, given.overwrite, protected)
            print(target)
        except (UnshadeError, OSError) as error:
            failures.append(str(error))
    if failures:
        raise UnshadeError("; ".join(failures))
    return 0


def _convert(scan: Path, target: Path, strength: float, overwrite: bool, protected: list[Path]) -> list[Path]:
    """Returns the files that were written. They all appear at the end, or none does."""
    kind = files.format_of(target)
    _check_free(target, overwrite, protected)
    files.read(scan)
    protected = [*protected, *(path_of(image) for image in bpy.data.images if image.filepath)]
    protected += [scan.with_suffix(suffix) for suffix in (".mtl", ".bin")]
    meshes = [item for item in bpy.context.scene.objects if item.type == "MESH"]
    if not meshes:
        raise UnshadeError(f"{scan}: there are no faces in it; build a mesh from the points first")
    if not kind.holds_textures and any(map(colouring.photo_uids, meshes)):
        raise UnshadeError(f"{target}: this format cannot hold the texture of {scan}; choose .glb, .obj or .fbx")
    target.parent.mkdir(parents=True, exist_ok=True)
    with Job() as job, TemporaryDirectory(prefix=".unshade-", dir=target.absolute().parent) as draft:
        try:
            for _ in delight.steps(job, meshes, strength):
                time.sleep(POLL_SECONDS)
        except UnshadeError as error:
            raise UnshadeError(f"{scan}: {error}") from error
        try:
            files.write(Path(draft, target.name), job.new_folder())
        except RuntimeError as error:
            raise UnshadeError(f"{target}: Blender could not write it ({str(error).strip()})") from error
        places = {file: target.with_name(file.name) for file in sorted(Path(draft).iterdir())}
        for place in places.values():
            _check_free(place, overwrite, protected)
        return [file.replace(place) for file, place in places.items()]


def _check_free(path: Path, overwrite: bool, protected: list[Path]) -> None:
    if not path.exists():
        return
    if any(other.exists() and path.samefile(other) for other in protected):
        raise UnshadeError(f"{path} belongs to a scan of this run, and is never replaced; choose another name")
    if not overwrite:
        raise UnshadeError(f"{path} exists; choose another name, or pass --overwrite")
