"""Painting a stroke on the screen, and finding what it covers on a map."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from bpy.types import Context, Event, Node, Object, Region
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector, geometry

from ...material.perspective import Points
from .tool import ACCENT, BOX, CIRCLE, WHITE, Tool, fill

Projection: TypeAlias = Callable[[Points], Points | None]
"""From the corners of a small square on the screen to the picture's UV coordinates; None where it misses."""

CELLS_PER_RADIUS = 5
RADII = (5, 300)
GROWTH = 1.2
GRAZING = 0.1  # the cosine below which a square on the screen would cover a long strip of the surface
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF", "MOUSEROTATE", "MOUSESMARTZOOM")


class Brush(Tool):
    """The stroke is a set of small squares. Each finds its own place on the map, so UV seams do not matter."""

    title = "Paint over the spot"
    keys = "Drag over the spot; hold Shift to add strokes    [ and ] or Ctrl+Wheel: size"
    radius = 30.0
    """In pixels at an interface scale of 1. The next stroke starts with the last one's."""

    def __init__(self, context: Context, project: Projection) -> None:
        super().__init__(context)
        self.polygons: list[Points] = []
        self._project = project
        self._squares: dict[tuple[float, ...], Points] = {}
        self._last: Points | None = None

    def react(self, context: Context, event: Event) -> bool:
        is_pressed, is_wheel = event.value == "PRESS", event.ctrl and event.type.startswith("WHEEL")
        if is_pressed and (is_wheel or event.type.endswith("_BRACKET")):
            factor = GROWTH if event.type in ("RIGHT_BRACKET", "WHEELUPMOUSE") else 1 / GROWTH
            Brush.radius = float(np.clip(Brush.radius * factor, *RADII))
        elif not self._squares and (event.type.startswith(NAVIGATION) or (event.alt and "MOUSE" in event.type)):
            return False
        elif (event.type == "LEFTMOUSE" and is_pressed) or (event.type == "MOUSEMOVE" and self._last is not None):
            self._paint()
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._last = None
        if event.value == "RELEASE" and self._last is None and not event.shift:
            self.is_done = bool(self.polygons)
            self._squares = self._squares if self.is_done else {}
        return True

    def draw(self) -> None:
        if self._squares:
            fill(list(self._squares.values()), (*ACCENT[:3], 0.25))
        self.outline(self.mouse + CIRCLE * Brush.radius * self.scale, WHITE, 1.5)
        low, high = self.free_room()
        self.write("Paint roughly over the leftover shadow", [(low[0] + high[0]) / 2, low[1] + 24 * self.scale])

    def _paint(self) -> None:
        start, self._last = self.mouse if self._last is None else self._last, self.mouse
        radius = Brush.radius * self.scale
        cell, along = radius / CELLS_PER_RADIUS, self.mouse - start
        low, high = (np.minimum(start, self.mouse) - radius) // cell, (np.maximum(start, self.mouse) + radius) // cell
        middles = (np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1).T + 0.5) * cell
        share = ((middles - start) @ along / max(along @ along, 1)).clip(0, 1)
        for middle in middles[np.linalg.norm(middles - start - share[:, None] * along, axis=1) <= radius]:
            if (key := (cell, *middle)) not in self._squares:
                square = middle + (BOX - 0.5) * cell
                if (polygon := self._project(square)) is not None:
                    self._squares[key] = square
                    self.polygons.append(polygon)


def onto_picture(region: Region) -> Projection:
    """In the Image Editor."""
    return lambda square: np.array([region.view2d.region_to_view(*corner) for corner in square])


def onto_object(context: Context, region: Region, photo: Node, uv_map: str, uv_matrix: Matrix) -> Projection:
    """In the 3D View, onto any mesh whose material holds the node `photo`."""
    scene, depsgraph, tree = context.scene, context.evaluated_depsgraph_get(), photo.id_data

    def ray(point: Points) -> tuple[Vector, Vector]:
        arguments = region, region.data, Vector(point)
        return view3d_utils.region_2d_to_origin_3d(*arguments), view3d_utils.region_2d_to_vector_3d(*arguments)

    def project(square: Points) -> Points | None:
        start, direction = ray(square.mean(0))
        is_hit, place, normal, face, item, to_world = scene.ray_cast(depsgraph, start, direction)
        if not is_hit or item.type != "MESH" or abs(normal.dot(direction)) < GRAZING:
            return None
        if not (triangle := _triangle(item.evaluated_get(depsgraph), face, to_world, place, tree, uv_map)):
            return None
        on_plane = (geometry.intersect_line_plane(a, a + b, place, normal) for a, b in map(ray, square))
        return np.array([(uv_matrix @ geometry.barycentric_transform(point, *triangle)).xy for point in on_plane])

    return project


def _triangle(item: Object, index: int, to_world: Matrix, place: Vector, tree: object, uv_map: str) -> list[Vector]:
    """The three corners around `place` on a face, and then their UVs. Empty if the face does not show `tree`."""
    mesh = item.data
    layer = next((each for each in mesh.uv_layers if (each.name == uv_map if uv_map else each.active_render)), None)
    if not layer or not item.material_slots or index >= len(mesh.polygons):
        return []
    face = mesh.polygons[index]
    material = item.material_slots[min(face.material_index, len(item.material_slots) - 1)].material
    if not material or not material.original.node_tree or not material.original.node_tree.contains_tree(tree):
        return []
    corners = [to_world @ mesh.vertices[vertex].co for vertex in face.vertices]

    def distance(numbers: tuple[int, ...]) -> float:
        return float((geometry.closest_point_on_tri(place, *(corners[number] for number in numbers)) - place).length)

    nearest = min(geometry.tessellate_polygon([corners]), key=distance)
    return [corners[n] for n in nearest] + [layer.uv[face.loop_start + n].vector.to_3d() for n in nearest]
