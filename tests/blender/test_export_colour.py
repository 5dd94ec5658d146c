"""Exports are sRGB, whatever the colour space of the texture on the mesh."""

import bpy
import numpy as np
import pytest
from unshade.imaging.colour import to_srgb

from tests.blender.test_exporters import each_format, round_trip
from tests.support import studio
from tests.support.studio import assert_matches, load, picture, pixels, save

SPACES = [("wall.png", "Display P3"), ("wall.png", "Rec.2020"), ("wall.exr", "ACEScg")]


def delit(path, space):
    studio.pixel_plane(
        load(save(path, picture() * np.float32([0.65, 0.55, 0.45])))
    ).image.colorspace_settings.name = space
    bpy.ops.unshade.delight(whole_material=False)
    studio.record().strength = 0.6


@each_format
@pytest.mark.parametrize(("name", "space"), SPACES)
def test_the_exporters_write_srgb(tmp_path, name, space, suffix):
    delit(tmp_path / name, space)
    round_trip(tmp_path / f"model{suffix}")


@pytest.mark.parametrize(("name", "space"), SPACES)
def test_export_maps_writes_srgb(tmp_path, name, space):
    delit(tmp_path / name, space)
    bpy.ops.unshade.export_maps(directory=str(tmp_path / "out"), preset="unreal")
    assert_matches(pixels(load(tmp_path / "out" / "T_wall_BC.png"))[..., :3], to_srgb(studio.bake()))
