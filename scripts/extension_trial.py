"""What an artist does with a new zip, checked step by step: python extension_trial.py ZIP FOLDER

try_extension.py and try_wine.py start this in a Python that has only bpy and numpy. FOLDER holds phone.heic.
"""

import os
import shutil
import sys
import traceback
from pathlib import Path

ARCHIVE, FOLDER = map(Path, sys.argv[1:])
PROFILE = FOLDER / "profile"
PROFILE.mkdir()
os.environ["BLENDER_USER_RESOURCES"] = str(PROFILE)  # read when bpy is imported

import bpy  # noqa: E402
import numpy as np  # noqa: E402

ADDON = "bl_ext.user_default.unshade"
LIBRARIES = ("onnxruntime", "pyvips", "PIL", "OpenEXR", "pillow_heif", "embreex")


def main() -> None:
    bpy.ops.extensions.package_install_files(filepath=str(ARCHIVE), repo="user_default", enable_on_install=True)
    installed = Path(sys.modules[ADDON].__path__[0])
    for path in (installed, *installed.rglob("*")):
        path.chmod(0o555)
    contents = _contents(installed)
    add_rival_libraries()
    os.chdir(FOLDER)

    sample = installed / "samples" / "sample.jpg"
    press_the_button(sample)
    import_photos(sample)
    export_the_maps()
    delight_a_scan(sample)
    use_the_command(sample)
    assert not set(LIBRARIES) & set(sys.modules), "a compiled library was loaded into Blender"
    assert _contents(installed) == contents, "the add-on wrote into its own folder"  # root can, whatever the mode
    unpacked = sorted(path.name.split("-")[0] for path in PROFILE.glob("extensions/.user/*/unshade/libraries/*"))
    print(f"Blender {bpy.app.version_string} installed and ran {ARCHIVE.name}; Unshade itself unpacked {unpacked}")


def add_rival_libraries() -> None:
    """As an add-on does that brings its own libraries, here broken ones."""
    rival = FOLDER / "rival"
    for library in LIBRARIES:
        (rival / library).mkdir(parents=True)
        (rival / library / "__init__.py").write_text("raise ImportError('the copy of another add-on')")
    sys.path.insert(0, str(rival))


def press_the_button(sample: Path) -> None:
    shader, photo = _textured(sample)
    assert bpy.ops.unshade.delight() == {"FINISHED"}

    albedo = _result("albedo")
    assert albedo.packed_file and albedo.size[:] == photo.size[:]
    assert _brightness(albedo) > _brightness(photo) + 0.005, "the sample's shadows did not come up"
    assert all(shader.inputs[name].is_linked for name in ("Base Color", "Normal", "Roughness"))
    photo.scale(1280, 1024)  # large enough for the refiners
    for model in ("surface", "scene"):
        assert bpy.ops.unshade.delight(model=model) == {"FINISHED"}
    assert _result("albedo").size[:] == (1280, 1024)


def import_photos(sample: Path) -> None:
    """By relative paths. Blender itself cannot read the second."""
    for name, size in ((shutil.copy(sample, "wall.jpg"), _size(sample)), ("phone.heic", (192, 128))):
        bpy.ops.object.select_all(action="DESELECT")
        assert bpy.ops.unshade.import_photo(filepath=name) == {"FINISHED"}
        assert _result("albedo").size[:] == size


def export_the_maps() -> None:
    for _ in range(2):  # the second time replaces the files
        assert bpy.ops.unshade.export_maps(directory=str(FOLDER / "maps"), preset="unreal") == {"FINISHED"}
    assert {_size(FOLDER / "maps" / f"T_phone_{name}.png") for name in ("BC", "N", "ORM", "H")} == {(192, 128)}


def delight_a_scan(sample: Path) -> None:
    bpy.ops.mesh.primitive_uv_sphere_add(location=(5, 0, 0))
    bpy.context.object.active_material = material = bpy.data.materials.new("Scan")
    if not material.node_tree:  # before Blender 5
        material.use_nodes = True
    _, photo = _textured(sample)
    photo.scale(256, 256)
    photo.pack()
    bpy.ops.export_scene.gltf(filepath=str(FOLDER / "scan.glb"), use_selection=True)
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    assert _result("albedo").size[:] == (256, 256)


def use_the_command(sample: Path) -> None:
    """What `blender --command unshade` calls, with a pattern that the shells of Windows leave as it is."""
    run = sys.modules[f"{ADDON}.blender.command"].run
    for _ in range(2):
        assert run(["*.jpg" if os.name == "nt" else "wall.jpg", "-o", "albedos/"]) == 0
    assert [_size(path) for path in Path("albedos").iterdir()] == [_size(sample)]
    assert run(["scan.glb", "-o", "clean.glb"]) == 0
    assert Path("clean.glb").read_bytes() != Path("scan.glb").read_bytes()


def _textured(path: Path) -> tuple[bpy.types.Node, bpy.types.Image]:
    tree = bpy.context.object.active_material.node_tree
    shader, node = tree.nodes["Principled BSDF"], tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(path))
    tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    return shader, node.image


def _size(path: Path) -> tuple[int, int]:
    return bpy.data.images.load(str(path.absolute())).size[:]


def _result(role: str) -> bpy.types.Image:
    nodes = bpy.context.object.active_material.node_tree.nodes
    return next(node.image for node in nodes if node.type == "TEX_IMAGE" and node.image.unshade.role == role)


def _brightness(image: bpy.types.Image) -> float:
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    return float(pixels.mean())


def _contents(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


if __name__ == "__main__":
    status = 0
    try:
        main()
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # the bpy 4.2 wheel crashes at exit once any add-on's operator has been registered
