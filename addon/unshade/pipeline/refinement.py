"""One tile of a large photo, through the refiner."""

from functools import partial

import numpy as np

from ..imaging import parallel
from ..imaging.colour import Planes
from . import tiles
from .photo import Photo
from .runtime import Network
from .schedule import RATIO


def refined(refiner: Network, photo: Photo, guide: Planes, periodic: bool, core: tuple[range, range]) -> Planes:
    """`guide` is the U-Net's result for the whole photo, and the log picture that it saw."""
    predict = partial(_predicted, refiner, photo, guide, periodic)
    return tiles.closed(predict, core, photo.shape) if periodic else predict(core)


def _predicted(refiner: Network, photo: Photo, guide: Planes, periodic: bool, core: tuple[range, range]) -> Planes:
    """The margin holds all that the refiner can see, so its tiles meet exactly and need no joining."""
    spans = (tiles.around(span, side, periodic, tiles.REACH) for span, side in zip(core, photo.shape, strict=True))
    rows, columns = (range(span.start, span.stop + -len(span) % tiles.REFINER_GRID) for span in spans)
    tile = np.empty((3, len(rows), len(columns)), np.float32)
    for band in parallel.bands(len(rows), len(columns)):
        photo.log_window(rows[band], columns, periodic, out=tile[:, band])
    result = refiner(tile[None], tiles.under(guide, photo.shape, rows, columns, RATIO, periodic)[None])[0][0]
    return result[:, core[0].start - rows.start :, core[1].start - columns.start :][:, : len(core[0]), : len(core[1])]
