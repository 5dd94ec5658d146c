"""Dark things that are not shadows: markings, paint and prints. Layers are as the remix has them."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from datagen.materials import art
from datagen.materials.fields import Canvas

from .frame_pool import Surfaces
from .sampling import Mipmaps, View


def contrast(colour: Tensor, share: Tensor) -> Tensor:
    """The factor that adds a share of the colour's markings to a picture, or with a negative one takes it away."""
    return (colour / colour.mean(2, keepdim=True)) ** share


class Painter:
    def __init__(self, frames: Surfaces, masks: dict[str, Mipmaps]) -> None:
        self.frames, self.masks = frames, masks

    def unlit(self, view: View) -> NDArray[np.intp]:
        """Frames to take an albedo from, most often scans."""
        odds = np.array([8, 2, 1])[self.frames.origin]
        return view.random.rng.choice(len(odds), view.count, p=odds / odds.sum())

    def markings(self, view: View, least: float, most: float) -> Tensor:
        """Some material's albedo, as a factor around 1, with a share of its contrast."""
        uv = view.random_uv(self.frames.textures.width, view.random.log_uniform(0.7, 1.8))
        albedo = view.texture(self.frames.textures, self.unlit(view), uv, channels=3).clamp(min=0) + 0.01
        return contrast(albedo, view.random.uniform(least, most))

    def marked(self, layers: Tensor, view: View, is_partial: NDArray[np.bool_], is_bright: float = 0) -> Tensor:
        """With lettering or a pattern on them; `is_bright` is the chance of any colour in place of an ink."""
        random, palette = view.random, Canvas(1, view.random.rng)
        inks = np.array([palette.any_colour() if bright else art.ink(palette) for bright in random.chance(is_bright)])
        inks *= np.where(random.chance(0.15), random.between(0, 0.3), 1)[:, None]  # print is blacker than paint
        where = torch.maximum(view.mask(self.masks["region"]), random.each(~is_partial))
        return self._painted(layers, view, self._mark(view) * where, inks + 1e-4)

    def print(self, view: View) -> Tensor:
        """Layers of ink on paper, or now and then one plain colour."""
        random, palette = view.random, Canvas(1, view.random.rng)
        papers = [
            palette.colour("e0dcd0", "d0c098", "b8b8b8") if pale else palette.any_colour()
            for pale in random.chance(0.55)
        ]
        paper = random.each(papers) * self.markings(view, 0, 0.5) ** random.each(random.chance(0.7))
        level = random.tensor([[0], [0], [0.8], [0]]).expand(view.count, -1, paper.shape[2])
        layers = torch.cat([paper, paper, paper, level], 1)

        some, numbers = view.subset(random.chance(0.45))
        if some.count:
            wash = some.mask(self.masks["wash"]) * some.random.uniform(0.2, 0.9)
            wash *= torch.maximum(self._mark(some), some.random.each(some.random.chance(0.6)))
            inks = np.array([art.ink(palette) for _ in some.sides])
            layers[numbers] = self._painted(layers[numbers], some, wash, inks)
        for chance, is_partial, is_bright in ((0.3, 0.7, 0.6), (0.45, 0.7, 0.6), (0.5, 0.7, 0.6), (0.92, 0.3, 0)):
            some, numbers = view.subset(random.chance(chance))
            if some.count:
                layers[numbers] = self.marked(layers[numbers], some, some.random.chance(is_partial), is_bright)
        layers[:, :9] = torch.lerp(layers[:, :9], layers[:, :9].mean(1, keepdim=True), random.each(random.chance(0.2)))
        return layers

    def _mark(self, view: View) -> Tensor:
        marks, random = self.masks["mark"], view.random
        zoom = view.sides / marks.width * random.log_uniform(0.55, 2.2)
        uv = view.random_uv(marks.width, zoom, upright=random.chance(0.6))
        cover = view.texture(marks, random.rng.integers(len(marks), size=view.count), uv) / 255
        return ((cover - 0.5) * random.each(random.between(0, zoom).clip(1)) + 0.5).clamp(0, 1)  # enlarged, yet sharp

    def _painted(self, layers: Tensor, view: View, cover: Tensor, colours: NDArray[np.float64]) -> Tensor:
        random = view.random
        passes = layers[:, :9].unflatten(1, (3, 3))
        ink = random.each(colours) * self.markings(view, 0, 0.8) ** random.each(random.chance(0.4))
        painted = (passes / passes[:, :1].clamp(min=1e-6)).clamp(max=3) * ink[:, None]
        passes.lerp_(painted, (cover * random.each(random.between(0.8, 1.5).clip(max=1)))[:, None])
        return layers
