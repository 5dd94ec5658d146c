"""format_1.blend was saved by Unshade 0.1.0 under Blender 4.2: tileable, at strength 0.6, with the left half masked."""

from pathlib import Path

import bpy
import numpy as np
from unshade.imaging.colour import to_linear, to_srgb

from tests.support import studio
from tests.support.studio import WIDTH, assert_matches, feeding, pixels, shader


def assert_blends(strength):
    photo, albedo = (to_linear(pixels(bpy.data.images[name])[..., :3]) for name in ("wall.png", "wall_albedo"))
    share = strength * (np.arange(WIDTH) >= WIDTH / 2)[:, None]
    assert np.abs(photo - albedo).mean() > 0.01
    assert_matches(to_srgb(studio.bake()), to_srgb(photo ** (1 - share) * albedo**share))


def test_a_file_of_format_1_opens_whole_and_takes_either_model():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("format_1.blend")))
    options, blend = bpy.context.scene.unshade, feeding()
    assert (options.format, options.tileable, options.model) == (1, True, "surface")
    assert_blends(0.6)
    blend.inputs["Albedo"].links[0].from_node.unshade.strength = 0.3
    assert_blends(0.3)

    for model, maps in {"scene": ["shading", "shadow"], "surface": ["height", "normal", "roughness"]}.items():
        bpy.ops.unshade.delight(model=model)
        assert sorted(image.unshade.role for image in bpy.data.images) == sorted(["", "albedo", "mask", *maps])
        assert feeding() == blend
        assert_blends(0.3)
    assert shader().inputs["Normal"].is_linked
