"""What the mouse does to the corners. There is no window here; scripts/try_window.py uses a real one."""

from types import SimpleNamespace

import numpy as np
import pytest
from unshade.blender.operators.corner_tool import CornerTool
from unshade.material.perspective import UNIT_SQUARE, from_unit_square, project

SIZE = np.array([400.0, 300.0])
GUESS = np.array([(40.0, 60.0), (360, 20), (380, 280), (30, 240)])


@pytest.fixture
def tool():
    region = SimpleNamespace(type="WINDOW", alignment="NONE", x=0, y=0, width=900, height=700, tag_redraw=tuple)
    preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1))
    context = SimpleNamespace(area=SimpleNamespace(regions=[region]), preferences=preferences)
    return CornerTool(context, np.zeros((3, 4, 4), np.float32), SIZE, None, GUESS)


def send(tool, kind, value, place=(0, 0)):
    tool.handle(None, SimpleNamespace(type=kind, value=value, mouse_x=place[0], mouse_y=place[1], shift=False))


def drag(tool, start, end):
    """In the photo's pixels."""
    start, end = tool.on_screen(np.array([start, end]))
    send(tool, "LEFTMOUSE", "PRESS", start)
    for place in np.linspace(start, end, 10):
        send(tool, "MOUSEMOVE", "NOTHING", place)
    send(tool, "LEFTMOUSE", "RELEASE", end)


def test_a_corner_follows_the_mouse_as_far_as_the_photos_edge(tool):
    drag(tool, GUESS[0], (70, 50))
    drag(tool, GUESS[2], (450, 290))
    assert tool.corners == pytest.approx(np.array([(70, 50), GUESS[1], (400, 290), GUESS[3]]))


def test_a_side_crops_within_the_plane(tool):
    drag(tool, tool.handles[7], (135, 150))
    in_plane = project(np.linalg.inv(from_unit_square(GUESS)), tool.corners)
    left = in_plane[0, 0]
    assert 0.2 < left < 0.5 and in_plane == pytest.approx(np.maximum(UNIT_SQUARE, [left, 0]), abs=1e-6)


def test_crossed_corners_are_named_and_cannot_be_applied(tool):
    drag(tool, GUESS[0], (390, 100))
    send(tool, "RET", "PRESS")
    assert "crossed" in tool.fault and not tool.is_done
    send(tool, "LEFTMOUSE", "PRESS", tool.buttons()["Guess"].mean(0))
    send(tool, "RET", "PRESS")
    assert tool.is_done and np.array_equal(tool.corners, GUESS)
