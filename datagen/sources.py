"""Finds what surface frames are drawn from: families, the user's PBR sets and their skies."""

import os
import re
from functools import cache
from pathlib import Path

from .errors import GeneratorError
from .materials.families import FAMILIES
from .settings import Settings

MAP_NAMES = {
    "colour": r"color|coll?(_?\d+)?|diff(_png)?|diffuse|albedo|basecolor",
    "height": "height|disp|displacement",
    "roughness": "rough|roughness|rgh",
}


def _files(folder: Path) -> list[Path]:
    """Hidden files are left out: macOS puts a `._` twin, which is no image, beside each file."""
    if not folder.is_dir():
        raise GeneratorError(f"{folder} is not a folder; check the path, and unzip downloads first")
    paths, seen = list[Path](), set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())  # a link may lead back up
        folders[:] = sorted(name for name in folders if Path(parent, name).resolve() not in seen)
        paths += (Path(parent, name) for name in names if not name.startswith("."))
    return sorted(filter(Path.is_file, paths))


@cache
def find_sets(folder: Path) -> dict[str, dict[str, Path]]:
    """Map each material's name to its maps, named as Poly Haven and ambientCG do. Its resolutions count as one."""
    sets: dict[str, dict[str, Path]] = {}
    for path in _files(folder):
        for role, names in MAP_NAMES.items():
            pattern = rf"(.+?)(_\d+k(-\w+)?)?_({names})(_\d+k)?\.(jpe?g|png|exr|tiff?)"
            if match := re.fullmatch(pattern, path.name, re.IGNORECASE):
                sets.setdefault(match[1], {}).setdefault(role, path)
    sets = {name: maps for name, maps in sets.items() if "colour" in maps}
    if not sets:
        raise GeneratorError(
            f"{folder} holds no PBR set; unzip some there, such as bark_diff_1k.jpg or Bark001_1K-JPG_Color.jpg"
        )
    return sets


@cache
def find_skies(folder: Path) -> list[Path]:
    skies = [path for path in _files(folder) if path.suffix.lower() in (".hdr", ".exr")]
    if not skies:
        raise GeneratorError(f"{folder} holds no sky; put .hdr or .exr panoramas there")
    return skies


def survey(settings: Settings) -> dict[str, list[str]]:
    """The names that frames take turns over. With other names, the same index would give another frame."""
    return {
        "families": (settings.families or list(FAMILIES)) if settings.kind != "streets" else [],
        "materials": list(find_sets(Path(settings.materials))) if settings.materials else [],
        "hdris": [path.name for path in find_skies(Path(settings.hdris))] if settings.hdris else [],
    }
