"""Build Blender's extension zips into dist/: python scripts/build_extension.py [--platform NAME]"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.metadata import distribution
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MANIFEST = ROOT / "blender_manifest.toml"
CACHE = ROOT / "build" / "wheels"
PYTHONS = ["3.11", "3.13"]  # of Blender 4.2 to 5.0, and of 5.1 and later
PIP_PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],  # pip adds the older versions by itself on macOS, but not on Linux
    "linux-x64": ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29))],
}
SOURCE_ONLY = {"pyvips"}  # pure Python, so a wheel that is made here serves every platform
BLENDER_HAS = {"numpy"}
MAX_BYTES = 100_000_000


def main() -> None:
    manifest = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    parser = argparse.ArgumentParser(description="Build Blender's extension zips, with the weights and wheels inside.")
    parser.add_argument("--platform", action="append", choices=manifest["platforms"], help="default: all of them")
    parser.add_argument("--python", action="append", metavar="X.Y", help=f"default: {' and '.join(PYTHONS)}")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    options = parser.parse_args()
    if manifest["version"] != project["version"]:
        sys.exit(
            f"{MANIFEST.name} has version {manifest['version']} and pyproject.toml {project['version']}; align them"
        )

    options.out.mkdir(parents=True, exist_ok=True)
    requirements = project["dependencies"]
    pip("wheel", "--no-deps", "--wheel-dir", CACHE, *(line for line in requirements if name_in(line) in SOURCE_ONLY))
    for platform in options.platform or manifest["platforms"]:
        target = options.out.resolve() / f"{manifest['id']}-{manifest['version']}-{platform}.zip"
        build(target, platform, options.python or PYTHONS, requirements)
        print(f"{target} ({target.stat().st_size / 1e6:.0f} MB)")


def build(target: Path, platform: str, pythons: list[str], requirements: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stage, draft = Path(scratch, "stage"), Path(scratch, target.name)
        shutil.copytree(ROOT / "addon" / "unshade", stage, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "LICENSE", stage)
        gather_wheels(stage / "wheels", platform, pythons, requirements)
        wheels = "".join(f'    "./wheels/{wheel.name}",\n' for wheel in sorted((stage / "wheels").iterdir()))
        listing = f'platforms = ["{platform}"]\nwheels = [\n{wheels}]'
        manifest = re.sub(r"(?m)^platforms = .*$", listing, MANIFEST.read_text(encoding="utf-8"))
        (stage / MANIFEST.name).write_text(manifest, encoding="utf-8")

        blender_ext("build", "--source-dir", stage, "--output-filepath", draft)
        blender_ext("validate", draft)
        if (size := draft.stat().st_size) >= MAX_BYTES:
            sys.exit(f"{target.name} would be {size / 1e6:.0f} MB, past the limit of 100; build for fewer Pythons")
        shutil.move(draft, target)


def gather_wheels(folder: Path, platform: str, pythons: list[str], requirements: list[str]) -> None:
    """The same versions for every Python.

    The first releases of Blender 4.2 do not look at a wheel's Python. They take the highest version and then the
    last name, so a build tag makes that the wheel for the oldest Python, which is theirs.
    """
    folder.mkdir()
    platforms = [f"--platform={tag}" for tag in PIP_PLATFORMS[platform]]
    pins: list[str] = []
    for age, python in enumerate(pythons):
        with tempfile.TemporaryDirectory() as found:
            wanted = [f"--python-version={python}", *platforms, *requirements, *pins]
            pip("download", "--only-binary=:all:", "--find-links", CACHE, "--dest", found, *wanted)
            for wheel in Path(found).iterdir():
                name, version, *_, interpreter, abi, system = wheel.name.split("-")
                if name_in(name) in BLENDER_HAS:
                    continue
                pins.append(f"{name}=={version}")
                build_tag = [str(len(pythons) - age)] if abi.startswith("cp") else []
                shutil.move(wheel, folder / "-".join([name, version, *build_tag, interpreter, abi, system]))


def name_in(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement, maxsplit=1)[0].lower()


def pip(command: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", command, "--quiet", *arguments], check=True)


def blender_ext(*arguments: str | Path) -> None:
    """Blender's own builder and validator, which come with the bpy wheel."""
    script = next(file for file in distribution("bpy").files or () if file.name == "blender_ext.py")
    subprocess.run([sys.executable, str(script.locate()), *arguments], check=True)


if __name__ == "__main__":
    main()
