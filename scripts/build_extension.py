"""Build Blender's extension zips into dist/: python scripts/build_extension.py [--platform NAME]"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
MANIFEST = ROOT / "blender_manifest.toml"
CACHE = ROOT / "build" / "wheels"
PYTHONS = ["3.11", "3.13"]  # of Blender 4.2 to 5.0, and of 5.1 and later
SOURCE_ONLY = {"pyvips"}  # pure Python, so a wheel that is made here serves every platform
BLENDER_HAS = {"numpy"}
INDIRECT = ["cffi", "pycparser"]  # for pyvips. What onnxruntime asks for, only its model tools import.
MAX_BYTES = 150_000_000


@dataclass(frozen=True)
class Platform:
    sys_platform: str
    machine: str
    tags: tuple[str, ...]
    pins: tuple[str, ...] = ()


MANYLINUX = ("manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29)))
# The last release for Intel Macs and macOS 13. On Linux it is 10 MB smaller than the newest, for each Python, and
# it means that the Macs' version is run by CI.
MAC_RUNTIME = ("onnxruntime==1.23.2",)
PLATFORMS = {  # pip adds the tags of older systems by itself for macOS, but not for Linux
    "windows-x64": Platform("win32", "AMD64", ("win_amd64",)),
    "macos-arm64": Platform("darwin", "arm64", ("macosx_13_0_arm64",), MAC_RUNTIME),
    "macos-x64": Platform("darwin", "x86_64", ("macosx_13_0_x86_64",), MAC_RUNTIME),
    "linux-x64": Platform("linux", "x86_64", MANYLINUX, MAC_RUNTIME),
}


def main() -> None:
    manifest = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description="Build Blender's extension zips, with the weights and wheels inside.")
    parser.add_argument("--platform", action="append", choices=manifest["platforms"], help="default: all of them")
    parser.add_argument("--python", action="append", metavar="X.Y", help=f"default: {' and '.join(PYTHONS)}")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    options = parser.parse_args()
    if manifest["version"] != (version := project()["version"]):
        sys.exit(f"{MANIFEST.name} has version {manifest['version']} and pyproject.toml {version}; align them")

    options.out.mkdir(parents=True, exist_ok=True)
    for platform in options.platform or manifest["platforms"]:
        target = options.out.resolve() / f"{manifest['id']}-{version}-{platform}.zip"
        build(target, platform, options.python or PYTHONS)
        print(f"{target} ({target.stat().st_size / 1e6:.0f} MB)")


def build(target: Path, platform: str, pythons: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stage, draft = Path(scratch, "stage"), Path(scratch, target.name)
        shutil.copytree(ROOT / "addon" / "unshade", stage, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copytree(ROOT / "licenses", stage / "licenses")
        shutil.copy(ROOT / "LICENSE", stage)
        gather_wheels(stage / "wheels", PLATFORMS[platform], pythons)
        wheels = "".join(f'    "./wheels/{wheel.name}",\n' for wheel in sorted((stage / "wheels").iterdir()))
        listing = f'platforms = ["{platform}"]\nwheels = [\n{wheels}]'
        manifest = re.sub(r"(?m)^platforms = .*$", listing, MANIFEST.read_text(encoding="utf-8"))
        (stage / MANIFEST.name).write_text(manifest, encoding="utf-8")

        blender_ext("build", "--source-dir", stage, "--output-filepath", draft)
        blender_ext("validate", draft)
        if (size := draft.stat().st_size) >= MAX_BYTES:
            sys.exit(f"{target.name} would be {size / 1e6:.0f} MB, past {MAX_BYTES / 1e6:.0f}; build for fewer Pythons")
        shutil.move(draft, target)


def gather_wheels(folder: Path, platform: Platform, pythons: list[str]) -> None:
    """The published files, unmodified, in the same versions for every Python."""
    wanted = libraries(platform)
    pip("wheel", "--no-deps", "--wheel-dir", CACHE, *(wanted[name] for name in SOURCE_ONLY))
    pins = list(platform.pins)
    for python in pythons:
        place = ["--find-links", str(CACHE), "--dest", str(folder)]
        pip("download", "--no-deps", *foreign(platform, python), *place, *wanted.values(), *pins)
        pins = ["==".join(wheel.name.split("-")[:2]) for wheel in folder.iterdir()]


def libraries(platform: Platform) -> dict[str, str]:
    """The requirements of a zip, by name. pip would judge their markers by this computer."""
    lines = [*project()["dependencies"], *project()["optional-dependencies"]["raw"], *INDIRECT]
    system = {"sys_platform": platform.sys_platform, "platform_machine": platform.machine}
    return {
        requirement.name: f"{requirement.name}{requirement.specifier}"
        for requirement in map(Requirement, lines)
        if requirement.name not in BLENDER_HAS and (not requirement.marker or requirement.marker.evaluate(system))
    }


def project() -> dict:
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def foreign(platform: Platform, python: str) -> list[str]:
    """pip's options for the wheels of another system."""
    return ["--only-binary=:all:", f"--python-version={python}", *(f"--platform={tag}" for tag in platform.tags)]


def pip(command: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", command, "--quiet", *arguments], check=True)


def blender_ext(*arguments: str | Path) -> None:
    """Blender's own builder and validator, which come with the bpy wheel."""
    script = next(file for file in distribution("bpy").files or () if file.name == "blender_ext.py")
    subprocess.run([sys.executable, str(script.locate()), *arguments], check=True)


if __name__ == "__main__":
    main()
