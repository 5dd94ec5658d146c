"""The networks that a preset can name."""

from .base import Delighter
from .paper import PaperNet
from .surface import SurfaceNet

NETWORKS: dict[str, type[Delighter]] = {"surface": SurfaceNet, "paper": PaperNet}
