"""From maps that do not tile to maps that do. `plan` decides on a small copy, and `tiled` cuts and joins every map."""

from .planning import check_shape, plan
from .tiling import recentred, tiled

__all__ = ["check_shape", "plan", "recentred", "tiled"]
