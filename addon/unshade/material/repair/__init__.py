"""The fix brush: what lies under a rough stroke takes the level and colour of its surroundings, and keeps its grain."""

from dataclasses import replace
from itertools import product

import numpy as np

from ...imaging import filters, parallel, resample
from ...imaging.colour import Planes
from ...imaging.encoding import Pixels, Region, colour_channels
from ...pipeline.map_set import MapSet
from . import edges, leftover, samples
from .strokes import Patch, painted, patches

FEATHER = 2.0  # a stroke's effect fades out over about twice this many pixels of the studied copy
LEAST_SURROUNDINGS = 0.02  # of a stroke's area
TILE = 192
NO_SURROUNDINGS = "a stroke leaves no surroundings to match, so it did nothing; paint only over the flaw"


def repair(maps: MapSet, strokes: Pixels) -> MapSet:
    """`strokes` is height × width, and white where it is painted. The set must hold the albedo.

    With the light or the photo in it too, the outline of a shadow that the network saw is known exactly.
    """
    size = maps.pixels["albedo"].shape[:2]
    if strokes.shape != size:
        raise ValueError(f"the strokes' shape is {strokes.shape}; it must be the maps' height × width, {size}")
    region = painted(strokes)
    if not region.any():
        return maps
    pixels = {name: each.copy() if name in samples.WRITTEN else each for name, each in maps.pixels.items()}
    result = replace(maps, pixels=pixels)
    if not all([_repair_patch(result, region, patch) for patch in patches(region, maps.periodic)]):
        return replace(result, notes=(*maps.notes, NO_SURROUNDINGS))
    return result


def _repair_patch(maps: MapSet, region: Region, patch: Patch) -> bool:
    """In place. False if there are no surroundings."""
    albedo = maps.pixels["albedo"]
    colours, places = colour_channels(albedo), list(patch.places(region.shape))
    own = np.any([region[y, x] & patch.cells[y // patch.cell, x // patch.cell] for y, x in places], 0)
    effect = (filters.blur(own.astype(np.float32), FEATHER, patch.periodic) * 2.5 - 0.1).clip(0, 1)
    is_shown = np.all([(albedo[place][..., colours:] > 0).all(2) for place in places], 0)
    is_shown |= not is_shown.any()  # an alpha that is 0 everywhere is an unused channel
    stroke, around = (effect > 0.2) & is_shown, (effect == 0) & ~region[places[0]] & is_shown
    if not stroke.any():
        return True
    if around.sum() < LEAST_SURROUNDINGS * stroke.sum() or min(patch.shape) < 2:
        return False

    planes = np.mean([samples.read(maps, place) for place in places], 0)
    photo = np.mean([samples.log_photo(maps, place) for place in places], 0)
    light = photo - planes[0]
    if not is_shown.all():
        planes = np.where(is_shown, planes, filters.spread(planes * is_shown, is_shown.astype(np.float32), 1))
    gain, offset = leftover.correction(planes, colours, light, stroke, around, patch.periodic)
    more, added = (gain - 1) * effect * is_shown, offset * effect * is_shown
    sharp = edges.model((more * planes + added)[:colours], photo) if len(places) > 1 else None
    _apply(maps, patch, np.concatenate([more, added]), sharp)
    return True


def _apply(maps: MapSet, patch: Patch, change: Planes, sharp: Planes | None) -> None:
    """At full size, and only to the pixels that change. `change` is a factor of each plane, then a term for each."""
    spans, (height, width) = (patch.rows, patch.columns), maps.pixels["albedo"].shape[:2]

    def apply(tile: tuple[slice, ...]) -> None:
        y, x = (
            (np.arange(t.start, t.stop) + 0.5) * n / len(s) for t, s, n in zip(tile, spans, patch.shape, strict=True)
        )
        rows, columns = (range(int(at[0]) - 1, int(at[-1]) + 2) for at in (y, x))

        def enlarged(planes: Planes) -> Planes:
            return resample.interpolate(planes, y - rows.start, x - columns.start, False, axis=1)

        if not (part := resample.window(change, rows, columns, patch.periodic, axis=1)).any():
            return
        part = enlarged(part)
        down, across = np.nonzero(is_changed := part.any(0))
        place = (down + spans[0][tile[0]].start) % height, (across + spans[1][tile[1]].start) % width
        planes, (more, added) = samples.read(maps, place), np.split(part[:, is_changed], 2)
        planes += more * planes + added
        if sharp is not None and (model := resample.window(sharp, rows, columns, patch.periodic, axis=1))[3:].any():
            detail = edges.detail(enlarged(model)[:, is_changed], samples.log_photo(maps, place))
            planes[: len(detail)] += detail
        samples.write(maps, place, planes)

    parallel.each(apply, product(*(parallel.bands(len(span), 1, TILE) for span in spans)))
