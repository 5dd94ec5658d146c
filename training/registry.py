"""The networks that a preset can name."""

from .networks.base import Network
from .networks.derendernet.network import DeRenderNet
from .networks.paper import PaperNet
from .networks.renderer import RendererNet
from .networks.scene import SceneNet
from .networks.surface import SurfaceNet

NETWORKS: dict[str, type[Network]] = {
    "surface": SurfaceNet,
    "paper": PaperNet,
    "scene": SceneNet,
    "scene-paper": DeRenderNet,
    "scene-renderer": RendererNet,
}
