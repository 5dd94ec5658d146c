"""Install the Windows zip under Wine and use it: python scripts/try_wine.py [ZIP]

For Debian and Ubuntu, where it installs Wine. It needs micromamba, which fetches Python for Windows from conda-forge.
The Windows that it sets up has no Visual C++ runtime but the one that is private to Blender, like a new computer.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE, STDOUT

from build_extension import CACHE, PLATFORMS, ROOT, build, foreign, libraries, pip
from try_extension import TRIAL, trial_folder

WINDOWS = PLATFORMS["windows-x64"]
LINKER = "x86_64-w64-mingw32-ld"
PROGRAMS = {"wine": ["wine", "wine64"], LINKER: ["binutils-mingw-w64-x86-64"]}
BLENDERS = ["4.2.*", "5.3.*"]
OVERRIDES = (
    "msvcp140,msvcp140_1,vcomp140=n;"  # never Wine's imitations of the Visual C++ runtime
    "ucrtbase=n,b;"  # Microsoft's, from conda-forge: numpy 2 calls functions that Wine's lacks
    "mscoree,mshtml,winedbg.exe="  # no prompts for Mono and Gecko, and no debugger
)
RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", nargs="?", type=Path, help="default: build one from the checkout")
    parser.add_argument("--bpy", action="append", metavar="VERSION", help=f"default: {' and '.join(BLENDERS)}")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "wine", help="default: build/wine, about 4 GB")
    parser.add_argument("--pytest", nargs=argparse.REMAINDER, help="run pytest with these arguments instead")
    options = parser.parse_args()
    cache = options.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    set_up_wine(cache / "prefix")
    pythons = [blender(cache, version) for version in options.bpy or BLENDERS]

    if options.pytest is not None:
        sys.exit(max(run_tests(python, options.pytest) for python in pythons))
    archive = options.zip or cache / "unshade-windows-x64.zip"
    if not options.zip:
        build(archive, "windows-x64", sorted({python.parent.name.partition("-")[0] for python in pythons}))
    sys.exit(max(run_trial(python, archive.resolve()) for python in pythons))


def set_up_wine(prefix: Path) -> None:
    if not shutil.which("micromamba"):
        sys.exit("micromamba is missing; install it, as it fetches Python for Windows")
    if packages := [name for program, names in PROGRAMS.items() if not shutil.which(program) for name in names]:
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *packages], check=True)
    os.environ.update(WINEPREFIX=str(prefix), WINEDEBUG="-all", WINEDLLOVERRIDES=OVERRIDES, LC_ALL="C.UTF-8")
    if not prefix.exists():
        subprocess.run(["wine", "winecfg", "-v", "win10"], check=True)
    # libvips asks this library for random bytes, and Wine 8 lacks it.
    if not (library := prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
        (exports := prefix / "exports.def").write_text(RANDOM_BYTES)
        subprocess.run([LINKER, "--shared", "--entry=0", "-o", library, exports], check=True)


def blender(cache: Path, version: str) -> Path:
    """A python.exe with this bpy, and with the numpy that the real Blender has."""
    release = tuple(int(number) for number in version.split(".")[:2])
    python = "3.11" if release < (5, 1) else "3.13"
    numpy = "numpy==1.24.*" if release < (4, 4) else "numpy"
    home = cache / f"{python}-bpy-{version.removesuffix('.*')}"
    if not (done := home / "installed").exists():
        shutil.rmtree(home, ignore_errors=True)
        create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "--channel=conda-forge"]
        subprocess.run([*create, "--prefix", home, f"python={python}"], check=True)
        packages = home / "Lib" / "site-packages"
        install(packages, python, f"bpy=={version}", numpy)
        for library in list(home.glob("msvcp140*.dll")):
            library.rename(packages / "bpy" / library.name)
            (home / "Library" / "bin" / library.name).unlink(missing_ok=True)
        suit_wine_8(home)
        done.touch()
    return home / "python.exe"


def suit_wine_8(home: Path) -> None:
    """Python 3.13 and Blender 5 each use a part of Windows that Wine 8 lacks, and each can do without it."""
    (home / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    module = home / "Lib/site-packages/bpy/__init__.pyd"  # if it finds no such function, it maps images the old way
    module.write_bytes(module.read_bytes().replace(b"MapViewOfFile3\0", b"MapViewOfFile_\0"))


def install(folder: Path, python: str, *wanted: str) -> None:
    """In two steps, because `pip install` holds a wheel's required Python against the one that runs pip."""
    with tempfile.TemporaryDirectory() as wheels:
        pip("download", *foreign(WINDOWS, python), "--dest", wheels, *wanted)
        unchecked = ["--no-deps", "--no-compile", "--ignore-requires-python"]
        pip("install", *unchecked, *foreign(WINDOWS, python), "--target", folder, *Path(wheels).iterdir())


def run_trial(python: Path, archive: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        return wine(python, *map(on_drive_z, (TRIAL, archive, trial_folder(Path(scratch)))))


def run_tests(python: Path, arguments: list[str]) -> int:
    """The tests import Unshade's libraries themselves, so this Python is lent them for the while."""
    version, folder = python.parent.name.partition("-")[0], python.with_name("test-libraries")
    wanted = [*libraries(WINDOWS).values(), "pytest", "colorama", "iniconfig", "packaging", "pluggy", "pygments"]
    shutil.rmtree(folder, ignore_errors=True)
    install(folder, version, "--no-deps", "--find-links", str(CACHE), *wanted, "psutil")
    loan = python.parent / "Lib" / "site-packages" / "tests.pth"
    loan.write_text(f"{on_drive_z(folder)}\n{on_drive_z(ROOT / 'addon')}\n")
    try:
        return wine(python, "-m", "pytest", *arguments)
    finally:
        loan.unlink()


def wine(python: Path, *arguments: str) -> int:
    """Through pipes: Python for Windows does not start if Wine hands it a closed or unusual standard stream."""
    command = ["wine", str(python), "-X", "utf8", *arguments]
    with subprocess.Popen(command, cwd=ROOT, stdin=PIPE, stdout=PIPE, stderr=STDOUT, errors="replace") as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
    return abs(process.returncode)


def on_drive_z(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


if __name__ == "__main__":
    main()
