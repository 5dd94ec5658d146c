"""De-lighting scans that have textures."""

import bpy
import numpy as np
import pytest
from unshade.blender.client.job import Job
from unshade.blender.nodes.targets import active_nodes
from unshade.blender.scans import colouring
from unshade.blender.scans.delight import scan_objects

from tests.support import studio
from tests.support.scan_objects import dress, image_of, levels, new_object, shown_texture, textured
from tests.support.scans import CELL, Ball

BALL = Ball()


def finish(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def test_a_scan_gets_an_albedo_and_nothing_else_changes(tmp_path):
    item = textured(BALL, tmp_path)
    photo, scene = shown_texture(item), bpy.context.scene
    settings = scene.render.engine, scene.world, len(scene.objects), item.data.attributes.keys()
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    assert BALL.error(levels(shown_texture(item))) < 0.2
    assert (levels(photo) == BALL.pixels).all()
    assert settings == (scene.render.engine, scene.world, len(scene.objects), item.data.attributes.keys())
    assert len(bpy.data.images) == 2

    active_nodes(bpy.context).albedo.unshade.show_photo = True
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    assert BALL.error(levels(shown_texture(item))) < 0.2
    assert len(bpy.data.images) == 2


def test_objects_materials_and_tiles_share_one_light(tmp_path):
    """The atlas's lower row is a UDIM set on one object. Its upper row is on another, which is moved and mirrored."""
    lower, upper = BALL.pixels[CELL:], BALL.pixels[:CELL]
    for column, tile in enumerate(np.split(lower, 3, 1)):
        image = image_of(tile, tmp_path / f"lower.{1001 + column}.png")
        bpy.data.images.remove(image)
    tiled = studio.load(tmp_path / "lower.1001.png")
    tiled.source = "TILED"
    for number in (1002, 1003):
        tiled.tiles.get(number) or tiled.tiles.new(number)
    first = dress(new_object(BALL.points, BALL.triangles[BALL.sides < 3], BALL.uv * (3, 2)), tiled)
    points, triangles = (BALL.points - (1, 2, 3)) * (-1, 1, 1), BALL.triangles[BALL.sides >= 3, ::-1]
    second = dress(new_object(points, triangles, BALL.uv * (1, 2) - (0, 1)), image_of(upper, tmp_path / "upper.png"))
    second.location, second.scale = (1, 2, 3), (-1, 1, 1)
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}

    tiles = []
    for packed in sorted(shown_texture(first).packed_files, key=lambda packed: packed.tile_number):
        (path := tmp_path / f"result{packed.tile_number}.png").write_bytes(packed.packed_file.data)
        tiles.append(levels(studio.load(path)))
    assert BALL.error(np.vstack([levels(shown_texture(second)), np.hstack(tiles)])) < 0.2


def test_unselected_meshes_on_the_atlas_keep_their_islands_and_copies_throw_no_shadow(tmp_path):
    image = image_of(BALL.pixels, tmp_path / "texture.png")
    other = dress(new_object(BALL.points, BALL.triangles[BALL.sides < 2], BALL.uv), image)
    coarse = Ball(steps=3)
    level_of_detail = dress(new_object(coarse.points * 1.2, coarse.triangles, coarse.uv), image)
    item = dress(new_object(BALL.points, BALL.triangles[BALL.sides >= 2], BALL.uv), image)
    other.select_set(False)
    level_of_detail.select_set(False)
    bpy.ops.object.mode_set(mode="EDIT")
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    assert item.mode == "EDIT"
    assert shown_texture(item) == shown_texture(other) == shown_texture(level_of_detail)
    assert BALL.error(levels(shown_texture(item))) < 0.2


def test_only_a_baked_atlas_is_taken_for_a_scan(tmp_path):
    scan, photo = textured(BALL, tmp_path), studio.load(studio.SAMPLE)
    dress(new_object(BALL.points, BALL.triangles, BALL.uv), photo)
    for shape in ("plane", "cube", "uv_sphere", "cylinder", "monkey", "torus", "ico_sphere", "grid"):
        getattr(bpy.ops.mesh, f"primitive_{shape}_add")()
        dress(bpy.context.object, photo)
    with Job() as job:
        assert finish(scan_objects(job, bpy.context.scene.objects)) == [scan]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda mesh: mesh.materials.clear(), "no colour"),
        (lambda mesh: mesh.uv_layers.remove(mesh.uv_layers[0]), "no UVs"),
        (lambda mesh: mesh.uv_layers[0].uv.foreach_set("vector", [0] * 2 * len(mesh.loops)), "UVs cover none"),
        (lambda mesh: mesh.clear_geometry(), "no faces"),
        (lambda mesh: setattr(bpy.data.images[0], "filepath", "//gone.png"), "is missing"),
    ],
)
def test_what_cannot_be_de_lit_is_refused_by_its_cause(tmp_path, spoil, cause):
    spoil(textured(BALL, tmp_path).data)
    before = studio.inventory()
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.unshade.delight_scan()
    assert studio.inventory() == before


def test_too_many_triangles_are_refused(tmp_path, monkeypatch):
    textured(BALL, tmp_path)
    monkeypatch.setattr(colouring, "MAX_TRIANGLES", 500)
    with pytest.raises(RuntimeError, match="768 triangles is past the limit of 500"):
        bpy.ops.unshade.delight_scan()


def test_a_stray_vertex_and_a_stray_uv_do_no_harm(tmp_path):
    item = textured(BALL, tmp_path)
    item.data.vertices.add(1)
    item.data.vertices[-1].co = (1e5, 0, 0)
    item.data.uv_layers[0].uv[5].vector = (3000, -2000)
    assert bpy.ops.unshade.delight() == {"FINISHED"}
    assert len(bpy.data.images) == 2
    assert BALL.error(levels(shown_texture(item))) < 0.2


def ground(heights, repeats=1, steps=48):
    """One island, whose heights are a function of the UVs."""
    uv = np.stack(np.meshgrid(*[np.linspace(0, 1, steps + 1)] * 2), -1).reshape(-1, 2)
    first = np.arange(len(uv)).reshape(steps + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = (first + np.array([0, 1, steps + 2, 0, steps + 2, steps + 1])).reshape(-1, 3)
    return new_object(np.column_stack([uv, heights(*uv.T)]), triangles, uv * repeats)


def hills(u, v):
    waves = np.random.default_rng(2).normal(0, 18, (2, 30))
    return (np.sin(np.stack([u, v], 1) @ waves + np.arange(30)) / np.hypot(*waves)).sum(1) * 0.04


def test_a_terrain_of_one_island_is_a_scan_and_a_bent_or_tiled_surface_is_not(tmp_path):
    photo = studio.load(studio.SAMPLE)
    scans = [dress(ground(hills), photo), dress(ground(lambda u, v: hills(u, v) * (u > 0.35), steps=160), photo.copy())]
    bends = [lambda u, v: 0 * u, lambda u, v: 0.1 * np.sin(6 * u) * np.cos(4 * v), lambda u, v: np.abs(u - 0.4)]
    for item in [*map(ground, bends), ground(hills, repeats=1.5), ground(hills, repeats=(3, 0.3)), ground(hills, 8)]:
        dress(item, photo.copy())
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48)
    dress(bpy.context.object, photo.copy())
    bpy.ops.mesh.primitive_torus_add(major_segments=96, minor_segments=24)
    dress(bpy.context.object, photo.copy())
    dress(ground(lambda u, v: 0 * u), photo.copy()).modifiers.new("Waves", "WAVE")
    bpy.ops.unshade.import_photo(filepath=str(studio.save(tmp_path / "wall.png")))
    with Job() as job:
        assert set(finish(scan_objects(job, bpy.context.scene.objects))) == set(scans)


def test_the_button_adds_no_relief_to_a_terrain(tmp_path):
    dress(ground(hills), studio.load(studio.save(tmp_path / "field.png")))
    assert bpy.ops.unshade.delight() == {"FINISHED"}
    assert sorted(bpy.data.images.keys()) == ["field.png", "field_albedo"]


@pytest.mark.parametrize("is_empty", [True, False])
def test_the_button_finds_the_texture_beside_an_active_slot_that_has_none(tmp_path, is_empty):
    item = textured(BALL, tmp_path)
    item.data.materials.append(None if is_empty else bpy.data.materials.new("Filled holes"))
    item.active_material_index = 1
    assert bpy.ops.unshade.delight() == {"FINISHED"}
    assert BALL.error(levels(shown_texture(item))) < 0.2
    assert active_nodes(bpy.context).albedo.image == shown_texture(item)
