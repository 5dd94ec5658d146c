"""One tile of a large photo, through the refiner.

The refiner works at a quarter of the size. Its result is a sum of the photo's fine band, times factors that it
predicts, and of a detail. The 8-bit copies stop at those coefficients: summing a band at a time here, in the cache,
spares ONNX Runtime's slow upsampling and the tiles' margins.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..imaging import parallel, resample
from ..imaging.colour import Planes
from . import tiles
from .photo import Photo
from .runtime import Network
from .schedule import RATIO

SMOOTH = 6
"""The log gain's coefficients, and then the maps', are this many planes to upsample and then a detail to unfold."""
FOR_LOG_GAIN = SMOOTH + RATIO**2


def log_gain_from(fine: Any, grey: Any, smooth: Any, detail: Any) -> Any:
    """For arrays and tensors alike, whose third axis from the end is the channels. `grey` is their mean in `fine`."""
    on_colour, on_grey, on_dark = (smooth[..., channel : channel + 1, :, :] for channel in (3, 4, 5))
    return smooth[..., :3, :, :] + fine * on_colour + (grey * on_grey + (abs(grey) - grey) / 2 * on_dark + detail)


def maps_from(grey: Any, smooth: Any, detail: Any) -> Any:
    return smooth[..., :3, :, :] + smooth[..., 3:, :, :] * grey + detail


def refined(
    refiner: Network, photo: Photo, guide: Planes, periodic: bool, core: tuple[range, range]
) -> Iterator[tuple[range, Planes]]:
    """The result in bands, each with its rows. `guide` is the U-Net's result, and the log picture that it saw."""
    predict = partial(_predicted, refiner, photo, guide, periodic)
    if periodic:
        whole = tiles.closed(lambda part: np.concatenate([*predict(part)], 1), core, photo.shape)
        results = (whole[:, band] for band in _bands(core))
    for band, result in zip(_bands(core), results if periodic else predict(core), strict=True):
        yield core[0][band], result


def _bands(core: tuple[range, range]) -> list[slice]:
    width = len(core[1])
    return parallel.bands(len(core[0]), width, max(1, parallel.BAND // (RATIO * width)) * RATIO * width)


def _predicted(
    refiner: Network, photo: Photo, guide: Planes, periodic: bool, core: tuple[range, range]
) -> Iterator[Planes]:
    """The margin holds all that the refiner can see, so its tiles meet exactly and need no joining."""
    spans = (tiles.around(span, side, periodic, tiles.REACH) for span, side in zip(core, photo.shape, strict=True))
    rows, columns = (range(span.start, span.stop + -len(span) % tiles.REFINER_GRID) for span in spans)
    tile = np.empty((3, len(rows), len(columns)), np.float32)
    for band in parallel.bands(len(rows), len(columns)):
        photo.log_window(rows[band], columns, periodic, out=tile[:, band])
    outputs = refiner(tile[None], tiles.under(guide, photo.shape, rows, columns, RATIO, periodic)[None])
    top, left = core[0].start - rows.start, core[1].start - columns.start
    result, *fine = (output[0] for output in outputs)
    across = slice(left, left + len(core[1]))
    summed = _summing(result, fine[0], across) if fine else lambda down: result[:, down, across]
    return (summed(slice(top + band.start, top + band.stop)) for band in _bands(core))


def _summing(coefficients: Planes, fine: Planes, across: slice) -> Callable[[slice], Planes]:
    """Gives the result for some rows. They, and the columns, start on a block."""

    def blocks(span: slice, border: int = 0) -> range:
        return range(span.start // RATIO - border, -(-span.stop // RATIO) + border)

    parts = [part for part in np.split(coefficients, [FOR_LOG_GAIN]) if len(part)]
    bordered = range(-1, coefficients.shape[1] + 1), blocks(across, 1)
    wide = [resample.enlarged(resample.window(part[:SMOOTH], *bordered, False, 1), RATIO, 2) for part in parts]

    def summed(down: slice) -> Planes:
        rows, columns, band = blocks(down), blocks(across), fine[:, down, across]
        crop, grey = np.s_[:, : band.shape[1], : band.shape[2]], band.mean(0)
        smooth = [resample.enlarged(each[:, rows.start : rows.stop + 2], RATIO, 1)[crop] for each in wide]
        details = [
            _unfolded(part[SMOOTH:, rows.start : rows.stop, columns.start : columns.stop])[crop] for part in parts
        ]
        log_gain = log_gain_from(band, grey, smooth[0], details[0])
        return np.concatenate([log_gain, maps_from(grey, smooth[1], details[1])]) if parts[1:] else log_gain

    return summed


def _unfolded(detail: Planes) -> Planes:
    """A pixel shuffle."""
    _, height, width = detail.shape
    folded = detail.reshape(-1, RATIO, RATIO, height, width)
    result = np.empty((len(folded), height, RATIO, width * RATIO), np.float32)
    for column in range(RATIO):  # one assignment would loop over four numbers at a time
        result[..., column::RATIO] = folded[:, :, column].swapaxes(1, 2)
    return result.reshape(len(folded), height * RATIO, -1)
