"""Welding, subdivision, and what is traced on the result."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from unshade.scans import daylight, joining
from unshade.scans.ambient import ambient
from unshade.scans.graph import Graph
from unshade.scans.pairs import Pairs
from unshade.scans.regions import connected
from unshade.scans.scan import NO_COLOUR, Scan, edge_keys, unit, uv_areas
from unshade.scans.shadows import Lighting, snapped
from unshade.scans.surface import Surface

from tests.support.scans import SUN, Ball, stone


@pytest.fixture(scope="module")
def ball_on_floor():
    square = np.array([[-3, -3, -1], [3, -3, -1], [3, 3, -1], [-3, 3, -1]], float)
    triangles = np.array([[0, 1, 2], [0, 2, 3]])
    floor = Scan(square, triangles, np.ones(2, int), np.float32(square[triangles, :2] / 6 + 0.5))
    return Surface(joining.joined([Ball().scan, floor]), [(80, 120), (300, 300)])


@pytest.mark.parametrize("seed", range(3))
def test_subdivision_leaves_a_closed_skin_closed_and_its_uvs_covered(seed):
    rng = np.random.default_rng(seed)
    ball, shape = Ball(steps=int(rng.integers(1, 5))), rng.integers(40, 300, 2)
    surface = Surface(ball.scan, [tuple(shape)])
    faces = surface.faces
    assert (np.unique(edge_keys(faces.nodes, np.roll(faces.nodes, 1, 1)), return_counts=True)[1] == 2).all()
    assert surface.count == len(faces.nodes) / 2 + 2  # Euler's formula for a sphere
    np.testing.assert_allclose(
        np.bincount(faces.origin, -uv_areas(faces.texels)), uv_areas(ball.scan.uv) * shape.prod(), 1e-3
    )


def test_unknown_nodes_are_filled_from_their_neighbours():
    strip = np.arange(8)[:, None] + np.arange(3)
    values, is_known = np.float32([[1], *[[0]] * 8, [5], [0]]), np.isin(np.arange(11), (0, 9))
    filled = Graph(strip, 11).filled(values, is_known)[:, 0]
    assert filled[[1, 2, 7, 8]].tolist() == [1, 1, 5, 5]
    assert filled[10] == 3  # it has no neighbour


def test_regions_are_the_connected_components():
    surface = Surface(Ball(steps=12).scan, [(8, 12)])
    is_in = np.random.default_rng(0).random(surface.count) < 0.4
    nodes = surface.faces.nodes
    edges = np.stack([nodes.ravel(), np.roll(nodes, 1, 1).ravel()])
    edges = edges[:, is_in[edges].all(0)]
    expected = connected_components(coo_array((np.ones(edges.shape[1]), edges), (surface.count,) * 2))[1][is_in]
    found = connected(surface, is_in)
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_a_ball_hides_the_share_of_the_sky_that_theory_says(ball_on_floor):
    surface = ball_on_floor
    sky, bounce = ambient(surface, np.full((surface.count, 3), 0.5, np.float32), lambda _: None)
    points = surface.points[: surface.coarse_count] * 6
    is_floor = (points[:, 2] < -0.999) & (np.abs(np.hypot(*points[:, :2].T) - 1.5) < 1)
    hidden = np.linalg.norm(points[is_floor], axis=1) ** -3  # cosine × (radius ÷ distance)²
    assert np.abs(1 - sky[is_floor].sum(1) - hidden).mean() < 0.02
    assert np.abs(bounce[is_floor, 0] - hidden / 2).mean() < 0.01


def test_the_sun_is_found_to_a_degree(ball_on_floor):
    surface, everywhere = ball_on_floor, np.ones(ball_on_floor.count, bool)
    sky = surface.interpolated(ambient(surface, np.zeros((surface.count, 3), np.float32), lambda _: None)[0])
    colours = stone(surface.points * 6) * (surface.exposed(slice(None), SUN) + 0.25 * sky.sum(1))[:, None]
    pairs = Pairs.draw(surface, np.float32(colours), everywhere, 5000)
    found = daylight.fit(surface, pairs, sky[pairs.nodes], np.zeros((5000, 3), np.float32), everywhere[:5000])
    assert found.direction @ SUN > np.cos(np.radians(1))
    assert found.width < 5


def test_a_shadow_that_is_traced_a_little_off_moves_to_the_textures(ball_on_floor):
    surface, everywhere = ball_on_floor, np.ones(ball_on_floor.count, bool)
    cosine = np.maximum(surface.normals @ SUN, 1e-6)
    true, traced = (
        Lighting(np.full((surface.count, 3), 0.2, np.float32), np.tile(cosine[:, None], 3), share.clip(0, 1))
        for share in (
            surface.exposed(slice(None), sun) / cosine for sun in (SUN, unit(SUN + np.float32([0.02, 0.02, 0])))
        )
    )
    colours, is_floor = np.float32(stone(surface.points * 6) * true.total), surface.normals[:, 2] == 1
    smoothed = surface.graph.smoothed
    before, after, exact = (
        np.abs(np.log(smoothed(each.total) / smoothed(true.total)))[is_floor].mean()
        for each in (traced, *(snapped(surface, colours, everywhere, each) for each in (traced, true)))
    )
    assert after < 0.6 * before
    assert exact < 0.15 * before


def test_a_copy_is_known_even_if_some_faces_are_bare():
    scan = Ball().scan
    patched, bare = (replace(scan, textures=np.where(Ball().sides < n, NO_COLOUR, 0)) for n in (1, 6))
    assert joining.originals([patched, patched, bare]) == [0, 2]
