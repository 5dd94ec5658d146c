"""Dragging four corners over a photo."""

from functools import cached_property

import gpu
import numpy as np
from bpy.types import Context, Event
from numpy.typing import NDArray

from ...material import perspective
from ...material.perspective import UNIT_SQUARE, Points
from .tool import ACCENT, BOX, CIRCLE, WHITE, Colour, Tool, fill, show_texture

BACKDROP: Colour = (0.11, 0.11, 0.11, 1)
BUTTON: Colour = (0.33, 0.33, 0.33, 1)
DEFAULT_BUTTON: Colour = (0.28, 0.45, 0.7, 1)
GRID: Colour = (1, 1, 1, 0.6)
WRONG: Colour = (1, 0.3, 0.25, 1)
GRID_CELLS = 8
INSET = 0.15  # of the photo's sides, where there is no guess to start from
FINE = 0.15  # how far a corner follows the mouse with Shift
ZOOM = 4
# In pixels, at an interface scale of 1.
MARGIN, BAR, HANDLE, LOUPE = 24, 76, 9, 150
BUTTON_SIZE = np.array([110, 26])
BUTTONS = ("Cancel", "Whole Photo", "Guess", "Apply")


class CornerTool(Tool):
    title = "Drag the corners"
    keys = "Drag a corner to tilt the plane, or a side to crop along it; with Shift, slowly    Enter applies"

    def __init__(
        self, context: Context, picture: NDArray[np.float32], size: Points, stored: Points | None, guess: Points | None
    ) -> None:
        """`picture` is a small linear RGBA copy of the photo, top row first. The rest is in the photo's pixels."""
        super().__init__(context)
        self.picture, self.size = picture, size
        self.guess = (UNIT_SQUARE * (1 - 2 * INSET) + INSET) * size if guess is None else guess
        self.corners: Points = np.array(self.guess if stored is None else stored)
        self.is_whole = False
        """The user wants no corners."""
        self.advice = "No plane stood out. " * (guess is None and stored is None)
        self.advice += "Drag the corners until the grid follows the surface, and the sides to crop"
        self._held: int | None = None
        """Of `handles`."""
        self._last_mouse = self.mouse

    @property
    def fault(self) -> str:
        try:
            perspective.checked_corners(self.size[::-1].astype(int).tolist(), self.corners)
        except ValueError as error:
            return str(error)
        return ""

    @property
    def handles(self) -> Points:
        """The corners, and then the middles of the sides if there is a plane to move those along."""
        middles = (self.corners + np.roll(self.corners, -1, 0)) / 2
        return self.corners if self.fault else np.vstack([self.corners, middles])

    def on_screen(self, points: Points) -> Points:
        low, high = self.free_room()
        low, high = low + np.array([MARGIN, BAR]) * self.scale, high - MARGIN * self.scale
        zoom = max(((high - low) / self.size).min(), 1e-3)
        return (points - self.size / 2) * [zoom, -zoom] + (low + high) / 2

    def buttons(self) -> dict[str, Points]:
        low, high = self.free_room()
        size, gap = BUTTON_SIZE * self.scale, 8 * self.scale
        left = (low[0] + high[0] + gap - len(BUTTONS) * (size[0] + gap)) / 2
        return {name: BOX * size + [left + n * (size[0] + gap), low[1] + gap] for n, name in enumerate(BUTTONS)}

    def react(self, context: Context, event: Event) -> bool:
        if event.type in ("RET", "NUMPAD_ENTER") and event.value == "PRESS":
            self._press("Apply")
        elif event.type == "LEFTMOUSE" and event.value == "PRESS":
            self._click()
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._held = None
        elif event.type == "MOUSEMOVE" and self._held is not None:
            step = np.diff(self.on_screen(UNIT_SQUARE[::2]), axis=0)[0]
            shift, self._last_mouse = (self.mouse - self._last_mouse) / step * (FINE if event.shift else 1), self.mouse
            if self._held < 4:
                self.corners[self._held] = (self.corners[self._held] + shift).clip(0, self.size)
            else:
                self._move_side(self._held - 4, shift)
        return True

    def draw(self) -> None:
        fill(BOX * [self.region.width, self.region.height], BACKDROP)
        show_texture(self._texture, self.on_screen(UNIT_SQUARE * self.size), UNIT_SQUARE)
        fault, corners = self.fault, self.on_screen(self.corners)
        if not fault:
            ticks = np.arange(1, GRID_CELLS) / GRID_CELLS
            lines = np.array([[(tick, 0), (tick, 1)] for tick in ticks])
            grid = perspective.project(perspective.from_unit_square(corners), [lines, lines[..., ::-1]])
            self.stroke(grid, GRID, 1)
        self.outline(corners, WRONG if fault else ACCENT)
        nearest = self._nearest()
        for number, place in enumerate(self.on_screen(self.handles)):
            shape = CIRCLE if number < 4 else BOX - 0.5
            self.outline(place + shape * HANDLE * self.scale, WHITE if number == nearest else ACCENT)
        buttons = self.buttons()
        for name, box in buttons.items():
            fill(box, DEFAULT_BUTTON if name == "Apply" and not fault else BUTTON)
            self.write(name, box.mean(0))
        above = np.mean(list(buttons.values()), (0, 1)) + np.array([0, 30 * self.scale])
        self.write(fault[:1].upper() + fault[1:] or self.advice, above, WRONG if fault else WHITE)
        if self._held is not None and self._held < 4:
            self._draw_loupe(self._held)

    @cached_property
    def _texture(self) -> gpu.types.GPUTexture:
        values = gpu.types.Buffer("FLOAT", self.picture.size, self.picture.ravel())
        return gpu.types.GPUTexture(self.picture.shape[1::-1], format="RGBA16F", data=values)

    def _nearest(self) -> int:
        distances = np.linalg.norm(self.on_screen(self.handles) - self.mouse, axis=1)
        return int(distances.argmin()) if self._held is None else self._held

    def _click(self) -> None:
        for name, box in self.buttons().items():
            if (box[0] <= self.mouse).all() and (self.mouse <= box[2]).all():
                return self._press(name)
        self._held, self._last_mouse = self._nearest(), self.mouse

    def _press(self, button: str) -> None:
        self.is_cancelled, self.is_whole = button == "Cancel", button == "Whole Photo"
        self.is_done = self.is_whole or (button == "Apply" and not self.fault)
        if button == "Guess":
            self.corners = np.array(self.guess)

    def _move_side(self, side: int, shift: Points) -> None:
        """Within the plane, so that the perspective stays, and as far as the photo allows."""
        before, plane = self.corners, perspective.from_unit_square(self.corners)
        ends, axis = [side, (side + 1) % 4], 1 - side % 2
        for share in 0.5 ** np.arange(6):
            moved = UNIT_SQUARE.copy()
            moved[ends, axis] = perspective.project(np.linalg.inv(plane), before[ends].mean(0) + shift * share)[axis]
            self.corners = perspective.project(plane, moved)
            if not self.fault:
                return
        self.corners = before

    def _draw_loupe(self, number: int) -> None:
        """Towards the middle of the photo, where there is room for it."""
        corner = self.corners[number]
        side, place = LOUPE * self.scale, self.on_screen(corner)
        middle = place + np.where(self.on_screen(self.size / 2) > place, 0.7, -0.7) * side
        extent = np.diff(self.on_screen(UNIT_SQUARE[::2] * self.size), axis=0)[0]
        box = (BOX - 0.5) * side
        show_texture(self._texture, middle + box, corner / self.size + box / extent / ZOOM)
        self.outline(middle + box, WHITE, 1)
        sides = self.on_screen(self.corners[[number - 1, (number + 1) % 4]]) - place
        sides *= side / 2 / np.maximum(np.abs(sides).max(1, keepdims=True), 1)
        self.stroke([(middle, middle + each) for each in sides], ACCENT, 1.5)
