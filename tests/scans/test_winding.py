"""Faces that are inside out."""

from dataclasses import replace

import numpy as np
import pytest
import unshade
from unshade.scans.delighting import DelitScan
from unshade.scans.welding import weld
from unshade.scans.winding import is_flipped

from tests.support.scans import Ball

BALL = Ball()


def flipped(ball, which):
    triangles = np.where(which[:, None], ball.triangles[:, ::-1], ball.triangles)
    return replace(ball.scan, triangles=triangles, uv=ball.uv[triangles])


@pytest.mark.parametrize("share", [0, 0.01, 0.4])
def test_the_faces_that_are_wound_against_the_rest_are_found(share):
    which = np.random.default_rng(0).random(len(BALL.triangles)) < share
    points, normals, triangles = weld(flipped(BALL, which))
    assert (is_flipped(triangles) == which).all()
    np.testing.assert_allclose(normals, 2 * points, atol=0.03)


def test_a_scan_that_is_inside_out_is_de_lit():
    scan = flipped(BALL, BALL.sides >= 0)
    assert BALL.error(DelitScan(scan, [BALL.texture], unshade.delight).texture(0)) < 0.2


def test_an_unlit_room_stays_as_it_is():
    room = Ball(light=lambda normals: 1)
    result = DelitScan(flipped(room, room.sides >= 0), [room.texture], unshade.delight).texture(0)
    assert np.abs(result / 255 - room.pixels / 255)[room.is_island].mean() < 0.005
