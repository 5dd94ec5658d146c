"""File > External Data > Unpack Resources, which prefers a file that is there already."""

import bpy
import pytest

from tests.support import studio
from tests.support.studio import assert_matches, feeding, load, picture, pixels, save


def assert_unpack_keeps(images, folder):
    before = {image.name: pixels(image) for image in images}
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "a.blend"))
    bpy.ops.file.unpack_all(method="USE_LOCAL")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    for name, expected in before.items():
        assert not bpy.data.images[name].packed_file
        assert_matches(pixels(bpy.data.images[name]), expected)


def test_photos_that_share_a_name_keep_their_own_maps_and_masks(tmp_path):
    for number in range(3):
        (tmp_path / str(number)).mkdir()
        studio.delit(load(save(tmp_path / str(number) / "texture.jpg", picture(number))))
    studio.mask_left_half()
    assert_unpack_keeps([image for image in bpy.data.images if image.unshade.format], tmp_path)


@pytest.mark.parametrize("change", ["de-lit again", "painted"])
def test_an_older_albedo_does_not_replace_a_newer_one(tmp_path, change):
    assert_unpack_keeps([studio.delit(load(save(tmp_path / "wall.png")), whole_material=False)], tmp_path)
    if change == "painted":
        feeding().image.pack()
        studio.paint(feeding().image, picture(2))
    else:
        save(tmp_path / "wall.png", picture(2))
        bpy.ops.unshade.delight(whole_material=False)
    assert_unpack_keeps([feeding().image], tmp_path)
