from dataclasses import replace

import numpy as np
import pytest
from unshade import UnshadeError
from unshade.imaging.encoding import FLOAT, Encoding
from unshade.material.export import export
from unshade.pipeline.map_set import MapSet

from tests.support.pictures import linear, load, retouch, save, sunlit, unit

RNG = np.random.default_rng(0)
PIXELS = {"albedo": sunlit()} | {
    name: RNG.random((40, 56, channels), np.float32)
    for name, channels in {"normal": 3, "height": 1, "roughness": 1, "ao": 1}.items()
}
MAPS = MapSet(PIXELS, dict.fromkeys(PIXELS, FLOAT) | {"albedo": Encoding.of(sunlit())}, False, 1.4, np.eye(3))
ALBEDO, NORMAL, HEIGHT, ROUGHNESS, AO = map(unit, PIXELS.values())
METALLIC = np.full_like(AO, 0.2)
ORM = np.dstack([AO, ROUGHNESS, METALLIC])
EXPECTED = {
    "gltf": {"a_baseColor": ALBEDO, "a_normal": NORMAL, "a_occlusionRoughnessMetallic": ORM},
    "unreal": {"T_a_BC": ALBEDO, "T_a_N": NORMAL * [1, -1, 1] + [0, 1, 0], "T_a_ORM": ORM, "T_a_H": HEIGHT},
    "unity": {
        "a_BaseMap": ALBEDO,
        "a_Normal": NORMAL,
        "a_MaskMap": np.dstack([METALLIC, AO, 0 * AO, 1 - ROUGHNESS]),
        "a_Height": HEIGHT,
    },
    "godot": {"a_albedo": ALBEDO, "a_normal": NORMAL, "a_orm": ORM, "a_height": HEIGHT},
}


def only(*names):
    return replace(MAPS, pixels={name: PIXELS[name] for name in names})


@pytest.mark.parametrize("preset", EXPECTED)
def test_each_engine_gets_its_names_packing_and_depth(tmp_path, preset):
    paths = export(MAPS, tmp_path, "a", preset, source="a", constants={"metallic": 0.2})
    assert [path.name for path in paths] == [f"{name}.png" for name in EXPECTED[preset]]
    for path, expected in zip(paths, EXPECTED[preset].values(), strict=True):
        stored = np.atleast_3d(load(path))
        assert stored.dtype == (np.uint16 if expected is HEIGHT else np.uint8)
        assert np.abs(unit(stored) - expected).max() < 0.51 / np.iinfo(stored.dtype).max
        assert (b"iCCP" in path.read_bytes()[:99]) == (expected is ALBEDO)


def test_a_float_albedo_becomes_srgb_and_its_alpha_stays_plain(tmp_path):
    pixels = np.dstack([linear(sunlit()), METALLIC])
    maps = replace(MAPS, pixels={"albedo": pixels}, encodings={"albedo": FLOAT})
    colour, orm = map(load, export(maps, tmp_path, "a", "unreal", source="a", constants={"roughness": 0.6}))
    assert np.array_equal(colour[..., :3], sunlit()) and (colour[..., 3] == 51).all()
    assert (orm == [255, 153, 0]).all()
    assert [path.name for path in export(maps, tmp_path, "a", source="a")] == ["a_albedo.exr"]


def test_only_an_untouched_export_of_the_same_source_is_replaced(tmp_path):
    def exported(source):
        return [path.name for path in export(only("albedo", "normal"), tmp_path, "a", source=source)]

    assert exported("wall") == exported("wall") == ["a_albedo.png", "a_normal.png"]
    assert exported("floor") == ["a_2_albedo.png", "a_2_normal.png"]
    theirs = [retouch(tmp_path / "a_normal.png"), save(tmp_path / "a_3_albedo.png", sunlit(8, 8))]
    before = [path.read_bytes() for path in theirs]
    assert exported("wall") == ["a_4_albedo.png", "a_4_normal.png"]
    assert [path.read_bytes() for path in theirs] == before


@pytest.mark.parametrize("stem", ["../up", "C:\\x", 'a<b>"c|d?*', "nul.001", ".hidden", "{0}", "石" * 200])
def test_any_material_name_gives_a_file_in_the_folder(tmp_path, stem):
    (path,) = export(only("albedo"), tmp_path, stem, source="a")
    assert list(tmp_path.iterdir()) == [path]
    assert not set(path.stem) & set('.<>:"/\\|?*')


def test_a_tile_keeps_its_number_and_a_metallic_map_overrides_the_value(tmp_path):
    maps = replace(MAPS, pixels={"metallic": AO}, encodings={"metallic": FLOAT})
    (packed,), (alone,) = (export(maps, tmp_path, "a", preset, source="a", number="1002") for preset in ("godot", None))
    assert (packed.name, alone.name) == ("a_orm.1002.png", "a_metallic.1002.png")
    assert np.array_equal(load(packed)[..., 2], load(alone)) and np.abs(unit(load(alone)) - AO[..., 0]).max() < 0.002


def test_a_grey_albedo_goes_to_an_engine_as_rgb(tmp_path):
    maps = replace(MAPS, pixels={"albedo": sunlit()[..., :1]})
    assert np.array_equal(load(export(maps, tmp_path, "a", "unity", source="a")[0]), sunlit()[..., [0, 0, 0]])


@pytest.mark.parametrize("folder", ["file", "x" * 300])
def test_a_folder_that_cannot_be_made_is_named(tmp_path, folder):
    (tmp_path / "file").touch()
    with pytest.raises(UnshadeError, match="cannot be written"):
        export(only("albedo"), tmp_path / folder, "a", source="a")
