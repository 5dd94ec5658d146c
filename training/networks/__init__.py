"""The networks that a preset can name."""

from ..derendernet.network import DeRenderNet
from .base import Network
from .paper import PaperNet
from .renderer import RendererNet
from .scene import SceneNet
from .surface import SurfaceNet

NETWORKS: dict[str, type[Network]] = {
    "surface": SurfaceNet,
    "paper": PaperNet,
    "scene": SceneNet,
    "scene-paper": DeRenderNet,
    "scene-renderer": RendererNet,
}
