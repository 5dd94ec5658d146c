"""What the paths on the command line mean."""

import glob
import os
import sys
from pathlib import Path
from typing import NamedTuple

from ..errors import UnshadeError
from ..io.names import DEVICE, FORBIDDEN
from ..io.suffixes import OUTPUT_SUFFIXES

MESH_SUFFIXES = {".blend", ".fbx", ".glb", ".gltf", ".obj", ".ply", ".usd", ".usda", ".usdc", ".usdz"}
IS_WINDOWS = sys.platform == "win32"


class Destination(NamedTuple):
    """What -o names. With neither, each map goes beside its photo."""

    file: Path | None = None
    folder: Path | None = None

    @classmethod
    def of(cls, output: str | None, single: bool, textures: int) -> "Destination":
        if output is None:
            return cls()
        path = Path(output)
        for name in path.parts[bool(path.anchor) :] if IS_WINDOWS else ():
            if FORBIDDEN.search(name) or DEVICE.fullmatch(name):
                advice = "leave out the \\ before a closing quote" if '"' in name else "choose another -o"
                raise UnshadeError(f"{path}: Windows does not allow the name {name}; {advice}")
        if path.is_dir() or output.endswith(("/", os.sep)):
            return cls(folder=path)
        if path.suffix.lower() in OUTPUT_SUFFIXES:
            if not single or textures > 1:
                raise UnshadeError(f"{path}: several images cannot go to one file; give -o a folder, such as maps/")
            return cls(file=path)
        if path.exists() or (single and path.suffix):
            suffixes = " ".join(OUTPUT_SUFFIXES)
            raise UnshadeError(f"{path}: -o takes a folder, ending in /, or a file ending in {suffixes}")
        return cls(folder=path)


def expanded(path: Path) -> list[Path]:
    """Windows' shells leave * and ? to the program. Brackets are common in names, and stand for themselves."""
    if os.path.lexists(path) or not {"*", "?"} & set(str(path)):
        return [path]
    return sorted(map(Path, glob.glob(str(path).replace("[", "[[]")))) or [path]  # noqa: PTH207 - it may be absolute


def refuse_meshes(inputs: list[Path]) -> None:
    if all(path.suffix.lower() in MESH_SUFFIXES and not path.is_dir() for path in inputs):
        raise UnshadeError(f"{inputs[0]}: a scan is de-lit in Blender; run: blender --command unshade {inputs[0]}")
