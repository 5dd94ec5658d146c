"""The models that the commands compare."""

from pathlib import Path

import unshade
from unshade.imaging.colour import Linear

from ..devices import best_device
from ..evaluation.scores import Layers
from ..evaluation.street import Street
from ..networks.derendernet.network import DeRenderNet
from ..weights import WeightsError, load_network


class Shipped:
    """The scene model, through the package's public functions. It gets no depth."""

    def albedo(self, photo: Linear) -> Linear:
        return unshade.delight(photo, model="scene")

    def decompose(self, street: Street) -> Layers:
        return Layers(**unshade.decompose(street.photo, model="scene", maps=Layers._fields))


def load(name: str) -> Shipped | DeRenderNet:
    return Shipped() if name == "scene" else load_paper(name)


def load_paper(path: str) -> DeRenderNet:
    name, network = load_network(Path(path))
    if not isinstance(network, DeRenderNet):
        raise WeightsError(f"{path} holds a {name} network; give weights of the scene/paper preset")
    return network.to(best_device()).eval()
