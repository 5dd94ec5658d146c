import numpy as np
import pytest
from unshade import decompose
from unshade.models import MODELS
from unshade.pipeline import surface
from unshade.pipeline.runtime import Model

from tests.support.pictures import linear, sunlit


def test_normals_are_unit_vectors_whatever_the_network_says():
    normals = surface.normal(np.random.default_rng(0).normal(0, 2, (3, 20, 20)).astype(np.float32))
    np.testing.assert_allclose(np.linalg.norm(normals, axis=0), 1, atol=1e-6)
    assert normals[2].min() > 0.2


def test_one_colour_has_no_relief_and_no_shadow():
    flat = np.full((30, 40, 3), (200, 30, 40), np.uint8)
    material, street = decompose(flat), decompose(flat, model="scene")
    assert (material["normal"] == (0.5, 0.5, 1)).all() and (material["height"] == 0.5).all()
    assert (street["shadow"] == 1).all() and (street["shading"] == 1).all()


@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_the_surface_maps_have_their_shapes_and_range(channels):
    layers = decompose(np.random.default_rng(0).integers(0, 256, (21, 34, *channels), np.uint8))
    assert tuple(layers) == MODELS["surface"].maps
    for name, shape in {"normal": (21, 34, 3), "height": (21, 34), "roughness": (21, 34)}.items():
        assert (layers[name].shape, layers[name].dtype) == (shape, np.float32)
        assert 0 <= layers[name].min() <= layers[name].max() <= 1


@pytest.mark.parametrize("seed", range(8))
def test_the_scene_layers_multiply_back(seed):
    rng = np.random.default_rng(seed)
    photo = [sunlit(), sunlit()[..., 0], sunlit() * np.uint16(257), linear(sunlit()) * 5][seed % 4]
    photo[:3, :3] = 0
    mask = rng.random(photo.shape[:2]) if seed % 3 else None
    layers = decompose(photo, model="scene", strength=rng.uniform(0, 2), mask=mask)
    assert tuple(layers) == MODELS["scene"].maps
    assert 0 < layers["shadow"].min() <= layers["shadow"].max() <= 1
    np.testing.assert_allclose(layers["shading"] * layers["shadow"], layers["light"], rtol=1e-5)
    np.testing.assert_allclose(linear(layers["albedo"]) * layers["light"], linear(photo), rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize("photo", [sunlit(64, 64), linear(sunlit(64, 64))])
def test_the_sky_and_the_masked_part_are_left_exactly_alone(photo):
    def half_sky(log_photo, guide):
        result = np.ones((1, 6, 64, 64), np.float32) * np.float32([0.5, 0.5, 0.5, -0.5, 0.1, 0.2])[:, None, None]
        result[0, 5, :32] = 0.8
        return [result]

    mask = np.ones((64, 64), bool)
    mask[-8:] = False
    layers = decompose(photo, model=Model("scene", half_sky, half_sky), mask=mask)
    alone = np.r_[:32, 56:64]
    assert np.array_equal(layers["albedo"][alone], photo[alone])
    assert (layers["shadow"][alone] == 1).all() and (layers["shading"][alone] == 1).all()
    assert np.allclose(layers["shadow"][32:56], np.exp([-0.6, -0.5, -0.4]))
    assert (layers["albedo"][32:56] >= photo[32:56]).all() and layers["light"][32:56].mean() < 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maps": ["shadow"]}, "no map 'shadow'.*the scene model"),
        ({"model": "scene", "maps": ["normal"]}, "no map 'normal'.*the surface model"),
        ({"model": "portrait"}, "no model 'portrait'"),
        ({"device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_what_does_not_exist_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        decompose(sunlit(), **options)
