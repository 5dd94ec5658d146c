"""Install an extension zip into a clean profile and press the button: python scripts/try_extension.py ZIP

The Python that runs this needs bpy. The trial runs in a new environment that has bpy and Blender's own libraries
and nothing else, so that a wheel missing from the zip is noticed.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.metadata import distribution
from pathlib import Path

BLENDER_LIBRARIES = ("bpy", "numpy")


def main(archive: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch)
        packages = Path(sysconfig.get_path("purelib", vars={"base": scratch}))
        for library in map(distribution, BLENDER_LIBRARIES):
            for top in {file.parts[0] for file in library.files or ()} - {".."}:
                (packages / top).symlink_to(str(library.locate_file(top)))
        profile = Path(scratch, "profile")
        profile.mkdir()
        command = [f"{scratch}/bin/python", __file__, "--inside", str(archive.resolve())]
        environment = {**os.environ, "BLENDER_USER_RESOURCES": str(profile)}
        sys.exit(subprocess.run(command, env=environment, check=False).returncode)


def press_the_button(archive: str) -> None:
    import bpy
    import numpy as np

    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    folder = Path(sys.modules["bl_ext.user_default.unshade"].__path__[0])
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    contents = _contents(folder)

    tree = bpy.context.object.active_material.node_tree
    base_colour = tree.nodes["Principled BSDF"].inputs["Base Color"]
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = photo = bpy.data.images.load(str(folder / "samples" / "sample.jpg"))
    tree.links.new(node.outputs["Color"], base_colour)
    assert bpy.ops.unshade.delight() == {"FINISHED"}

    albedo = base_colour.links[0].from_node.image
    assert albedo.packed_file and albedo.size[:] == photo.size[:]
    assert np.mean(albedo.pixels[:]) > np.mean(photo.pixels[:]) + 0.005, "the sample's shadows did not come up"
    assert all(tree.nodes["Principled BSDF"].inputs[name].is_linked for name in ("Normal", "Roughness"))
    photo.scale(1280, 1024)  # large enough for the refiners
    for model in ("surface", "scene"):
        assert bpy.ops.unshade.delight(model=model) == {"FINISHED"}
    assert "Shadow Strength" in base_colour.links[0].from_node.inputs
    assert "onnxruntime" not in sys.modules
    assert _contents(folder) == contents, "the add-on wrote into its own folder"  # root can, whatever the mode
    print(f"Blender {bpy.app.version_string} installed {Path(archive).name} and de-lit with both models", flush=True)
    os._exit(0)  # the bpy 4.2 wheel crashes at exit once any add-on's operator has been registered


def _contents(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


if __name__ == "__main__":
    if sys.argv[1] == "--inside":
        press_the_button(sys.argv[2])
    else:
        main(Path(sys.argv[1]))
