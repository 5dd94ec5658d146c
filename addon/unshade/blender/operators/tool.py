"""Something that the user does with the mouse in one editor, in the course of an operator's steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Context, Event
from gpu_extras.batch import batch_for_shader
from numpy.typing import ArrayLike, NDArray

Colour: TypeAlias = tuple[float, float, float, float]
WHITE: Colour = (1, 1, 1, 1)
BLACK: Colour = (0, 0, 0, 0.8)
ACCENT: Colour = (0.1, 0.8, 1, 1)  # a colour that few surfaces have
CIRCLE = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 33)])
BOX = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


class Tool:
    """Positions are in pixels of the editor's main region, from its bottom left."""

    title = ""
    """A few words for the panel."""
    keys = ""
    """For the status bar."""

    def __init__(self, context: Context) -> None:
        self.area = context.area
        self.region = next(region for region in self.area.regions if region.type == "WINDOW")
        self.scale: float = context.preferences.system.ui_scale
        self.mouse = np.full(2, -1e4)
        self.is_done = self.is_cancelled = False

    def react(self, context: Context, event: Event) -> bool:
        """Returns whether Blender is to be kept from the event."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def handle(self, context: Context, event: Event) -> bool:
        self.mouse = np.array([event.mouse_x - self.region.x, event.mouse_y - self.region.y], float)
        self.region.tag_redraw()
        self.is_cancelled |= event.type == "RIGHTMOUSE" and event.value == "PRESS"
        return not self.is_done and self.react(context, event)

    @contextmanager
    def shown(self) -> Iterator[None]:
        def draw() -> None:
            if bpy.context.region == self.region:
                gpu.state.blend_set("ALPHA")
                self.draw()
                gpu.state.blend_set("NONE")

        space = type(self.area.spaces.active)
        handler = space.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")
        self.area.tag_redraw()
        try:
            yield
        finally:
            space.draw_handler_remove(handler, "WINDOW")
            for area in bpy.context.screen.areas if bpy.context.screen else ():
                area.tag_redraw()

    def free_room(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The bottom left and the top right of what no sidebar or header lies over."""
        main = self.region
        low, high = np.zeros(2), np.array([main.width, main.height], float)
        for other in self.area.regions:
            start = np.array([other.x - main.x, other.y - main.y])
            stop, axis = start + np.array([other.width, other.height]), int(other.alignment in ("TOP", "BOTTOM"))
            if min(other.width, other.height) > 1 and other.alignment in ("LEFT", "BOTTOM"):
                low[axis] = max(low[axis], stop[axis])
            elif min(other.width, other.height) > 1 and other.alignment in ("RIGHT", "TOP"):
                high[axis] = min(high[axis], start[axis])
        return low, high

    def write(self, text: str, middle: ArrayLike, colour: Colour = WHITE) -> None:
        blf.size(0, 13 * self.scale)
        x, y = np.subtract(middle, [blf.dimensions(0, text)[0] / 2, 4.5 * self.scale])
        for shade, shift in ((BLACK, 1), (colour, 0)):
            blf.color(0, *shade)
            blf.position(0, x + shift, y - shift, 0)
            blf.draw(0, text)
        gpu.state.blend_set("ALPHA")  # drawing text switches it off

    def stroke(self, segments: ArrayLike, colour: Colour, width: float) -> None:
        """Any shape × 2 ends × x and y."""
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", (self.region.width, self.region.height))
        shader.uniform_float("lineWidth", width * self.scale)
        shader.uniform_float("color", colour)
        points = np.pad(np.reshape(segments, (-1, 2)), ((0, 0), (0, 1))).astype(np.float32)
        batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)

    def outline(self, points: NDArray[np.float64], colour: Colour, width: float = 2) -> None:
        """With a dark rim, so that it shows on any photo."""
        segments = np.stack([points, np.roll(points, -1, 0)], 1)
        self.stroke(segments, BLACK, width + 1.5)
        self.stroke(segments, colour, width)


def fill(quads: ArrayLike, colour: Colour) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "TRIS", {"pos": _triangles(quads)}).draw(shader)


def show_texture(texture: gpu.types.GPUTexture, quad: ArrayLike, coordinates: ArrayLike) -> None:
    shader = gpu.shader.from_builtin("IMAGE")
    shader.uniform_sampler("image", texture)
    batch_for_shader(shader, "TRIS", {"pos": _triangles(quad), "texCoord": _triangles(coordinates)}).draw(shader)


def _triangles(quads: ArrayLike, order: Sequence[int] = (0, 1, 2, 0, 2, 3)) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.reshape(quads, (-1, 4, 2))[:, order].reshape(-1, 2), np.float32)
