"""`blender --command unshade` on mesh files."""

import json

import bpy
import numpy as np
import pytest
from unshade.blender import command
from unshade.blender.scans import files

from tests.support import studio
from tests.support.scan_objects import (
    colours,
    dress,
    image_of,
    levels,
    new_object,
    shown_texture,
    textured,
    vertex_coloured,
)
from tests.support.scans import Ball, error_left

BALL = Ball()


def run(*arguments):
    return command.run([str(argument) for argument in arguments])


def reopened(path):
    files.read(path)
    return next(item for item in bpy.context.scene.objects if item.type == "MESH")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("given", "wanted"), [("glb", "obj"), ("obj", "fbx"), ("fbx", "gltf"), ("gltf", "glb")])
def test_a_textured_scan_comes_out_de_lit(tmp_path, given, wanted):
    textured(BALL, tmp_path)
    files.FORMATS[f".{given}"].write(str(scan := tmp_path / f"scan.{given}"))
    before = contents(tmp_path)
    assert run(scan, "-o", tmp_path / f"clean.{wanted}") == 0
    after = contents(tmp_path)
    assert before.items() <= after.items()
    assert all(name.startswith("clean") for name in after.keys() - before.keys())
    assert BALL.error(levels(shown_texture(reopened(tmp_path / f"clean.{wanted}")))) < 0.2


@pytest.mark.parametrize("output", ["scan_albedo.ply", "clean.glb"])
def test_vertex_colours_come_out_de_lit(tmp_path, output):
    ball = Ball(steps=16)
    vertex_coloured(ball)
    bpy.ops.wm.ply_export(filepath=str(tmp_path / "scan.ply"))
    assert run(tmp_path / "scan.ply", *["-o", tmp_path / output] * (output == "clean.glb")) == 0
    item = reopened(tmp_path / output)
    (attribute,) = item.data.color_attributes
    points = np.array([vertex.co for vertex in item.data.vertices])
    points = points[[loop.vertex_index for loop in item.data.loops]] if attribute.domain == "CORNER" else points
    assert error_left(colours(item, attribute.name), ball.colours(points), ball.albedo(points)) < 0.25


def test_no_file_is_replaced_unasked_and_a_scans_own_never(tmp_path, capsys):
    textured(BALL, tmp_path)
    files.FORMATS[".obj"].write(str(scan := tmp_path / "scan.obj"))
    for name in ("mine.glb", "other.mtl", "broken.glb"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for arguments, cause in (
        ((scan, "-o", scan, "--overwrite"), "never replaced"),
        ((scan, "-o", tmp_path / "mine.glb"), "mine.glb exists"),
        ((scan, "-o", tmp_path / "other.obj"), "other.mtl exists"),
        ((scan, "-o", tmp_path / "clean.ply"), "cannot hold the texture"),
        ((scan, "-o", tmp_path / "clean.png"), "ends in one of"),
        ((tmp_path / "absent.glb",), "no such file"),
        ((tmp_path / "broken.glb",), "cannot import it"),
    ):
        assert run(*arguments) == 1
        assert cause in capsys.readouterr().err
        assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", ["gltf", "obj"])
def test_a_scans_other_maps_come_along_under_new_names(tmp_path, suffix):
    tree = textured(BALL, tmp_path).active_material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image_of(BALL.truth, tmp_path / "glow.png")
    shader = tree.nodes["Principled BSDF"]
    shader.inputs["Emission Strength"].default_value = 1
    tree.links.new(node.outputs["Color"], shader.inputs["Emission Color"])
    (folder := tmp_path / "scan").mkdir()
    files.FORMATS[".gltf"].write(str(folder / "scan.gltf"))
    assert run(folder / "scan.gltf", "-o", folder / f"clean.{suffix}") == 0
    assert sorted(path.name for path in folder.glob("clean*.png")) == ["clean_glow.png", "clean_texture_albedo.png"]
    shader = reopened(folder / f"clean.{suffix}").active_material.node_tree.nodes["Principled BSDF"]
    assert (levels(shader.inputs["Emission Color"].links[0].from_node.image) == BALL.truth).all()


@pytest.mark.parametrize(
    ("suffix", "change"),
    [
        ("obj", lambda material: material.update(extensions={"KHR_materials_unlit": {}})),
        ("fbx", lambda material: material["pbrMetallicRoughness"].update(baseColorFactor=[0.9, 0.9, 0.9, 1])),
    ],
)
def test_an_unlit_or_tinted_gltf_keeps_its_texture_in_other_formats(tmp_path, suffix, change):
    textured(BALL, tmp_path)
    files.FORMATS[".gltf"].write(str(scan := tmp_path / "scan.gltf"))
    document = json.loads(scan.read_text())
    change(document["materials"][0])
    scan.write_text(json.dumps(document))
    assert run(tmp_path / "*.gltf", "-o", tmp_path / f"clean.{suffix}") == 0
    assert BALL.error(levels(shown_texture(reopened(tmp_path / f"clean.{suffix}")))) < 0.2


def test_an_obj_may_name_a_udim_set(tmp_path):
    for row, tile in enumerate(np.split(BALL.pixels, 2)[::-1]):
        image = image_of(tile, tmp_path / f"tile.{1001 + 10 * row}.png")
    dress(new_object(BALL.points, BALL.triangles, BALL.uv * (1, 2)), image)
    files.FORMATS[".obj"].write(str(scan := tmp_path / "scan.obj"))
    (tmp_path / "scan.mtl").write_text("newmtl Scan\nmap_Kd tile.<UDIM>.png\n")
    assert run(scan, "-o", tmp_path / "clean.obj") == 0
    tiles = [levels(studio.load(path)) for path in sorted(tmp_path.glob("clean*.png"), reverse=True)]
    assert BALL.error(np.vstack(tiles)) < 0.2
