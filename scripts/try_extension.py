"""Install an extension zip into a clean profile and use it: python scripts/try_extension.py ZIP

The Python that runs this needs bpy and Unshade's dependencies. The trial runs in a new environment that has bpy and
Blender's own libraries and nothing else, so that a wheel missing from the zip is noticed.
"""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.metadata import distribution
from pathlib import Path

import pillow_heif
from PIL import Image

TRIAL = Path(__file__).with_name("extension_trial.py")
SAMPLE = Path(__file__).parents[1] / "addon" / "unshade" / "samples" / "sample.jpg"
BLENDER_LIBRARIES = ("bpy", "numpy")


def main(archive: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch)
        packages = Path(sysconfig.get_path("purelib", vars={"base": scratch}))
        for library in map(distribution, BLENDER_LIBRARIES):
            for top in {file.parts[0] for file in library.files or ()} - {".."}:
                (packages / top).symlink_to(str(library.locate_file(top)))
        folder = trial_folder(Path(scratch))
        sys.exit(subprocess.run([f"{scratch}/bin/python", TRIAL, archive.resolve(), folder], check=False).returncode)


def trial_folder(parent: Path) -> Path:
    """A user's folder, named as awkwardly as users' are, with a phone's photo that the bare trial could not make."""
    folder = parent / "Zoë's 写真"
    folder.mkdir()
    pillow_heif.from_pillow(Image.open(SAMPLE).resize((192, 128))).save(folder / "phone.heic")
    return folder


if __name__ == "__main__":
    main(Path(sys.argv[1]))
