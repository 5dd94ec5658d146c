"""The user's PBR sets and skies."""

import re

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from datagen import dataset, library, sources, surfaces
from datagen.errors import GeneratorError
from datagen.materials.fields import Canvas
from datagen.settings import Settings

DOWNLOADS = {  # a material: its colour, height and roughness, then files that are none of them
    "pine_bark": "pine_bark_diff_4k.jpg pine_bark_disp_4k.png pine_bark_rough_4k.exr pine_bark_nor_gl_4k.exr"
    " pine_bark_arm_4k.jpg pine_bark_4k.blend ._pine_bark_diff_4k.jpg",
    "rough_plaster_03": "rough_plaster_03_diffuse_1k.jpg rough_plaster_03_displacement_1k.png"
    " rough_plaster_03_rough_1k.jpg",
    "fabric_pattern_05": "fabric_pattern_05_col_01_1k.jpg - fabric_pattern_05_rough_1k.jpg"
    " fabric_pattern_05_col_02_1k.jpg fabric_pattern_05_ao_1k.jpg",
    "leather_red_02": "leather_red_02_coll1_1k.png - -",
    "PavingStones115B": "PavingStones115B_1K-JPG_Color.jpg PavingStones115B_1K-JPG_Displacement.jpg"
    " PavingStones115B_1K-JPG_Roughness.jpg PavingStones115B_1K-JPG_NormalGL.jpg PavingStones115B.png"
    " PavingStones115B_1K-JPG_AmbientOcclusion.jpg PavingStones115B_1K-JPG.usdc PavingStones115B_2K-PNG_Color.png",
    "Bricks054": "Bricks054_2K_Color.jpg Bricks054_2K_Displacement.jpg Bricks054_2K_Roughness.jpg",
}


def write_exr(path, channels):
    OpenEXR.File({"type": OpenEXR.scanlineimage}, channels).write(str(path))


def test_downloads_are_found_under_their_own_names(tmp_path):
    expected = {}
    for name, files in DOWNLOADS.items():
        folder = tmp_path / f"{name}.blend" / "textures"
        folder.mkdir(parents=True)
        for file in files.split():
            (folder / file).touch()
        maps = zip(("colour", "height", "roughness"), files.split(), strict=False)
        expected[name] = {role: folder / file for role, file in maps if file != "-"}
    assert sources.find_sets(tmp_path) == expected


def test_linked_folders_are_followed_even_in_a_circle(tmp_path):
    for folder in ("chosen", "downloads/bark"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "downloads/bark/bark_diff_1k.jpg").touch()
    (tmp_path / "chosen/link").symlink_to(tmp_path / "downloads")
    (tmp_path / "downloads/back").symlink_to(tmp_path / "chosen")
    expected = {"bark": {"colour": tmp_path / "chosen/link/bark/bark_diff_1k.jpg"}}
    assert sources.find_sets(tmp_path / "chosen") == expected


def test_a_download_gives_linear_colour_raw_roughness_and_a_modest_height(tmp_path):
    ramp = np.abs(np.linspace(-1, 1, 64)) * np.ones((32, 1))
    Image.new("RGB", (64, 32), (128, 64, 255)).save(tmp_path / "wall_diff_1k.png")
    Image.fromarray((ramp * 65535).astype(np.uint16)).save(tmp_path / "wall_disp_1k.png")
    write_exr(tmp_path / "wall_rough_1k.exr", {"Y": np.full((8, 8), 0.25, np.float32)})
    material = library.load(sources.find_sets(tmp_path)["wall"], Canvas(8, np.random.default_rng(0)))
    assert material.albedo.mean((0, 1)) == pytest.approx([0.2159, 0.0513, 1], abs=0.001)
    assert material.roughness == pytest.approx(0.25)
    assert np.corrcoef(material.height.ravel(), ramp.ravel())[0, 1] > 0.999
    assert 0.01 < np.ptp(material.height) < 0.13


@pytest.mark.parametrize("key", ["materials", "hdris"])
@pytest.mark.parametrize("name", ["missing", "empty"])
def test_a_bad_folder_is_named_before_anything_is_written(tmp_path, key, name):
    (tmp_path / "empty").mkdir()
    with pytest.raises(GeneratorError, match=re.escape(str(tmp_path / name))):
        dataset.prepare(tmp_path / "out", Settings(**{key: str(tmp_path / name)}))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_an_unreadable_map_is_named(tmp_path, content):
    (tmp_path / "wall_diff_1k.jpg").write_bytes(content)
    with pytest.raises(GeneratorError, match=r"wall_diff_1k\.jpg: Blender cannot read"):
        surfaces.compose(Settings(size=16, materials=str(tmp_path), library_share=1), 0)


def test_a_black_sky_is_named(tmp_path):
    write_exr(tmp_path / "night.exr", {"RGB": np.zeros((4, 8, 3), np.float32)})
    rng = np.random.default_rng(0)
    with pytest.raises(GeneratorError, match=r"night\.exr"):
        for _ in range(30):
            surfaces.pick_sky(str(tmp_path), rng)


def test_a_source_folder_may_move_but_not_change(tmp_path):
    for folder, names in {"first": "ab", "moved": "ab", "grown": "abc"}.items():
        (tmp_path / folder).mkdir()
        for name in names:
            (tmp_path / folder / f"{name}_diff_1k.jpg").touch()
    dataset.prepare(tmp_path / "out", Settings(materials=str(tmp_path / "first")))
    dataset.prepare(tmp_path / "out", Settings(materials=str(tmp_path / "moved")))
    with pytest.raises(dataset.DatasetError, match="other materials, without c"):
        dataset.prepare(tmp_path / "out", Settings(materials=str(tmp_path / "grown")))
