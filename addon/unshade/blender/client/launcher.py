"""The script that a child Python starts with: `python -I launcher.py PLAN MODULE [ARGUMENT ...]`.

It puts the bundled libraries within reach and runs one of Unshade's modules. PLAN is a `Plan` as JSON. Nothing of the
package can be imported before that, so this file uses the standard library alone.

Blender unpacks every extension's wheels into one folder, which serves as long as it holds ours whole. Often it does
not: another extension's version of a library wins, 4.2.0 takes the wheel of the wrong Python, 4.3.0 skips abi3 wheels,
and before 4.4 the DLLs in a wheel's *.data/platlib are left where Windows does not look. Such a wheel is unpacked
again, into a folder of Unshade's own.
"""

import importlib.util
import json
import os
import re
import runpy
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

PACKAGE = Path(__file__).parents[2]
STALE_SECONDS = 3600


class Plan(NamedTuple):
    first: list[str]
    """Folders to search before the wheels."""
    last: list[str]
    """Folders to search after the wheels and Python's own libraries."""
    wheels: list[str]
    shared: str
    """Where Blender unpacks wheels."""
    private: str
    """Where Unshade may."""


def main() -> None:
    plan = Plan(*json.loads(sys.argv.pop(1)))
    try:
        unpacked = wheel_folders(plan)
    except OSError as error:
        sys.exit(f"{plan.private}: cannot unpack the libraries ({error.strerror}); check the disk's space and rights")
    sys.path[:] = [*plan.first, *unpacked, *sys.path, *plan.last]
    _import_package()
    importlib.import_module("unshade.pipeline.libraries").load_visual_cpp()
    runpy.run_module(f"unshade.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)


def wheel_folders(plan: Plan) -> list[str]:
    """The folders that hold the plan's wheels, in the order to search them."""
    folders = []
    for wheel in map(Path, plan.wheels):
        with ZipFile(wheel) as archive:
            if _missing(archive, Path(plan.shared)):
                name, version, python = wheel.name.split("-")[:3]  # short, as Windows limits a path's length
                folders.append(Path(plan.private, f"{name}-{version}-{python}"))
                _unpack(archive, folders[-1])
    if plan.wheels:
        _tidy(Path(plan.private), keep=folders)
    return [*map(str, folders), *([plan.shared] if len(folders) < len(plan.wheels) else [])]


def _missing(archive: ZipFile, folder: Path) -> dict[Path, ZipInfo]:
    """The wheel's files that are absent from `folder` or of another size, by where they belong."""
    missing = {}
    for member in archive.infolist():
        if member.is_dir():
            continue
        target = folder / re.sub(r"^[^/]+\.data/(platlib|purelib)/", "", member.filename)
        with suppress(OSError):
            size = target.stat().st_size
            if size == member.file_size or target.name == "RECORD":  # Blender rewrites that
                continue
        missing[target] = member
    return missing


def _unpack(archive: ZipFile, folder: Path) -> None:
    """File by file, so that a cancelled start is resumed, and a second Blender never sees half a library."""
    draft = folder.with_name(f"{os.getpid()}.part")
    for target, member in _missing(archive, folder).items():
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(archive.read(member))
        draft.replace(target)


def _tidy(private: Path, keep: list[Path]) -> None:
    """Remove what an older Unshade or a cancelled start left. A newer entry may be another Blender's work in hand."""
    for entry in set(private.glob("*")) - set(keep):
        with suppress(OSError):  # Windows locks a library that is in use
            if entry.stat().st_mtime < time.time() - STALE_SECONDS:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def _import_package() -> None:
    """By its path: the folder above it holds other extensions, whose names might hide a library."""
    spec = importlib.util.spec_from_file_location("unshade", PACKAGE / "__init__.py")
    assert spec and spec.loader
    sys.modules["unshade"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


if __name__ == "__main__":
    main()
