import bpy
import numpy as np
import pytest
import pyvips
from mathutils import Matrix
from unshade.blender.client.worker_process import WORKER
from unshade.blender.operators import brush
from unshade.blender.operators.tool import BOX
from unshade.imaging.colour import to_linear
from unshade.material.perspective import project

from tests.support import studio
from tests.support.scan_objects import shown_texture, textured
from tests.support.scans import Ball
from tests.support.studio import load, pixels, save

SIDE, SPOT, RADIUS = 192, (72, 112), 11
V = 1 - SPOT[1] / SIDE
STROKE = {"stroke": f"{(SPOT[0] - 2) / SIDE},{V} {(SPOT[0] + 2) / SIDE},{V}", "radius": 0.09}


def stained():
    """Grain with a green stain, which is no light and so outlasts the networks."""
    grain = np.random.default_rng(1).normal(0, 0.04, (SIDE, SIDE, 1))
    y, x, _ = np.indices(grain.shape)
    return np.where(np.hypot(x - SPOT[0], y - SPOT[1]) < RADIUS, [0.35, 0.55, 0.3], [0.6, 0.5, 0.45]) + grain


def stain(name="wall_albedo"):
    """How much greener than the rest the spot's place in the photo is, as a log ratio."""
    image = bpy.data.images[name]
    x, y = project(np.linalg.inv(np.reshape(image.unshade.to_photo, (3, 3))), SPOT).astype(int)
    light = to_linear(pixels(image)[..., :3])
    greenness = np.log(light[..., 1] / light[..., 0])
    return np.roll(greenness, (3 - y, 3 - x), (0, 1))[:7, :7].mean() - np.median(greenness)


@pytest.fixture
def wall(tmp_path):
    bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "wall.png", stained())))
    assert stain() > 0.5


def test_a_stroke_repairs_its_place_and_nothing_far_from_it(wall):
    maps = {image.name: pixels(image) for image in bpy.data.images if image.unshade.photo}
    before = studio.inventory()
    assert bpy.ops.unshade.fix(**STROKE) == {"FINISHED"}
    assert abs(stain()) < 0.1 and studio.inventory() == before
    assert np.array_equal(pixels(bpy.data.images["wall_albedo"])[:, 130:], maps["wall_albedo"][:, 130:])
    assert all(bpy.data.images[name].size[:] == (SIDE, SIDE) for name in maps)


@pytest.mark.parametrize(
    "change",
    [{}, {"corners": (20, 30, 170, 10, 180, 185, 10, 170)}, {"seamless": True}, {"size": 100, "square": True}],
    ids=str,
)
def test_a_stroke_outlasts_a_reload_and_a_change(wall, tmp_path, change):
    bpy.ops.unshade.fix(**STROKE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.unshade.delight(**change)
    assert abs(stain()) < 0.1
    bpy.ops.unshade.reshape(remove_fixes=True)
    assert stain() > 0.5


def test_a_stroke_on_straightened_maps_is_kept_in_the_photos_pixels(wall):
    bpy.ops.unshade.corners(corners=(50, 60, 170, 10, 180, 185, 30, 170))
    albedo = bpy.data.images["wall_albedo"]
    u, v = project(np.linalg.inv(np.reshape(albedo.unshade.to_photo, (3, 3))), SPOT) / albedo.size
    bpy.ops.unshade.fix(stroke=f"{u},{1 - v}", radius=0.15)
    bpy.ops.unshade.corners(corners=[0] * 8)
    assert abs(stain()) < 0.1


def test_it_needs_neither_the_photos_file_nor_the_last_worker(wall, tmp_path):
    (tmp_path / "wall.png").unlink()
    WORKER.stop()
    bpy.ops.unshade.fix(**STROKE)
    assert abs(stain()) < 0.1


def test_a_stroke_finds_its_udim_tile(tmp_path):
    for number in (1001, 1002):
        save(tmp_path / f"wall.{number}.png", stained())
    bpy.ops.image.open(filepath=str(tmp_path / "wall.1001.png"))
    studio.delit(bpy.data.images[0], whole_material=False)

    def tiles():
        files = bpy.data.images["wall_albedo"].packed_files
        return [pyvips.Image.new_from_buffer(tile.packed_file.data, "").numpy()[SPOT[::-1]] for tile in files]

    bpy.ops.unshade.fix(stroke=f"{1 + SPOT[0] / SIDE},{V}", radius=0.09)
    assert [green > red for red, green, _ in tiles()] == [True, False]
    bpy.ops.unshade.delight(whole_material=False)
    assert [green > red for red, green, _ in tiles()] == [True, False]


@pytest.mark.parametrize("stroke", ["", "0.5", "0.5,nan", "left"])
def test_a_script_must_give_a_stroke(wall, stroke):
    with pytest.raises(RuntimeError, match="no stroke"):
        bpy.ops.unshade.fix(stroke=stroke)


@pytest.mark.parametrize(("stroke", "radius", "cause"), [("3,3", 0.1, "outside"), ("0.5,0.5", 1, "no surroundings")])
def test_a_stroke_that_does_nothing_says_why_and_is_not_kept(wall, stroke, radius, cause):
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.unshade.fix(stroke=stroke, radius=radius)
    assert not bpy.data.images["wall_albedo"].unshade.strokes


@pytest.mark.parametrize("button", ["delight", "delight_selected"])
def test_a_scan_gets_no_relief_keeps_its_layout_and_takes_a_fix(tmp_path, button):
    item = textured(Ball(), tmp_path)
    bpy.context.scene.unshade.size = 64
    getattr(bpy.ops.unshade, button)()
    before = pixels(shown_texture(item))
    assert not bpy.ops.unshade.corners.poll()
    bpy.ops.unshade.fix(stroke="0.25,0.25", radius=0.04)
    assert [image.unshade.role for image in bpy.data.images if image.unshade.photo] == ["albedo"]
    fixed = pixels(shown_texture(item))
    assert shown_texture(item)["unshade_scan"] and 0 < (fixed != before).any(2).mean() < 0.1
    getattr(bpy.ops.unshade, button)()
    assert np.array_equal(pixels(shown_texture(item)), fixed)
    bpy.ops.unshade.delight_scan(remove_fixes=True)
    assert np.array_equal(pixels(shown_texture(item)), before)


def test_the_brush_follows_the_uvs_and_the_mapping(tmp_path, monkeypatch):
    """From above, at 100 pixels a metre, onto a plane that is twice as wide as Blender's and tiled three times."""
    node = studio.textured_plane(load(save(tmp_path / "a.png")))
    bpy.context.object.scale.x = 2
    view, vector = brush.view3d_utils, brush.Vector
    monkeypatch.setattr(view, "region_2d_to_origin_3d", lambda _region, _data, point: vector((*point / 100, 5)))
    monkeypatch.setattr(view, "region_2d_to_vector_3d", lambda *_: vector((0, 0, -1)))
    region = type("Region", (), {"data": None})
    onto = brush.onto_object(bpy.context, region, node, "", Matrix.Scale(3, 4))
    assert onto(BOX * 10 + [100, 0]) == pytest.approx(3 * (BOX * [0.025, 0.05] + [0.75, 0.5]), abs=1e-5)
    assert onto(BOX * 10 + [300, 0]) is None
