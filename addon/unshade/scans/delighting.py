"""From a scan and its textures to their albedo."""

from collections.abc import Sequence

import numpy as np

from ..errors import UnshadeError
from ..imaging.encoding import Pixels
from .atlas import Atlas, Texture, under_white
from .light import BENEFITS, LightFinder, Progress, part
from .scan import VERTEX_COLOURS, Floats, Scan, sums
from .surface import Surface
from .views import Delighter
from .winding import faces_inwards

LEAST_WEIGHT = 0.02  # of texels, for a node's colour to be known


class DelitScan:
    """Finds the scan's light. The textures are then de-lit one at a time, so that only one result is held."""

    def __init__(
        self,
        scan: Scan,
        textures: Sequence[Texture],
        network: Delighter,
        strength: float = 1,
        progress: Progress = lambda _: None,
    ) -> None:
        self._scan = scan
        self._surface = surface = Surface(scan, [texture.pixels.shape[:2] for texture in textures])
        owners = scan.textures[surface.faces.origin]
        self._atlases = [Atlas(surface, np.flatnonzero(owners == n), texture) for n, texture in enumerate(textures)]
        progress(0.1)
        total = sum((atlas.colours() for atlas in self._atlases), self._vertex_colours())
        is_known = total[:, 3] > LEAST_WEIGHT
        if not is_known.any():
            raise UnshadeError("its UVs cover none of its texture; unwrap it, and bake the texture again")
        colours = surface.graph.filled(total[:, :3] / np.maximum(total[:, 3:], LEAST_WEIGHT), is_known)
        progress(0.2)
        log_gain = _from_the_lit_side(LightFinder(surface, colours, is_known, network), part(progress, 0.2, 1))
        self._gain = np.exp(np.float32(strength) * log_gain)

    def texture(self, number: int, progress: Progress = lambda _: None) -> Pixels:
        """In the size and the encoding of the original."""
        return self._atlases[number].multiplied(self._gain, progress)

    def corner_log_gain(self) -> Floats:
        """Triangles × 3 × RGB: the logarithm of what the vertex colours are multiplied by."""
        assert self._scan.colours is not None
        colours = np.maximum(self._scan.colours.reshape(-1, 3), 1e-6)
        return np.log(under_white(colours, self._gain[self._surface.corners.ravel()]) / colours).reshape(-1, 3, 3)

    def _vertex_colours(self) -> Floats:
        """As `Atlas.colours` has them."""
        if self._scan.colours is None:
            return np.zeros((self._surface.count, 4), np.float32)
        is_coloured = self._scan.textures == VERTEX_COLOURS
        colours = np.maximum(np.nan_to_num(self._scan.colours[is_coloured], posinf=0), 0).reshape(-1, 3)
        weighted = np.column_stack([colours, np.ones(len(colours), np.float32)])
        return sums(self._surface.corners[is_coloured].ravel(), weighted, self._surface.count)


def _from_the_lit_side(finder: LightFinder, progress: Progress) -> Floats:
    """The log gain. Its shape cannot tell a room from an object that is inside out, but its light can."""
    surface = finder.surface
    if not len(finder.pairs.ratios) or not faces_inwards(surface.points, surface.normals):
        return finder.log_gain(progress)
    inside = finder.log_gain(part(progress, 0, 0.5))
    surface.turn_inside_out()
    outside = finder.log_gain(part(progress, 0.5, 1))
    as_given, turned = (finder.pairs.benefit(np.exp(-log_gain)) for log_gain in (inside, outside))
    return outside if turned > as_given + BENEFITS[1] else inside
