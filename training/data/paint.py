"""Dark things that are not shadows: markings, paint and prints. Layers are as the remix has them."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from datagen.materials import art
from datagen.materials.fields import Canvas

from .supply import Surfaces
from .view import Textures, View


class Painter:
    def __init__(self, frames: Surfaces, masks: dict[str, Textures]) -> None:
        self.frames, self.masks = frames, masks

    def unlit(self, view: View) -> NDArray[np.intp]:
        """Frames to take an albedo from, most often scans."""
        odds = np.array([8, 2, 1])[self.frames.origin]
        return view.rng.choice(len(odds), view.count, p=odds / odds.sum())

    def markings(self, view: View, least: float, most: float) -> Tensor:
        """Some material's albedo, as a factor around 1, with a share of its contrast."""
        laying = view.laying(self.frames.textures.width, view.spread(0.7, 1.8))
        albedo = view.look(self.frames.textures, self.unlit(view), laying, channels=3).clamp(min=0) + 0.01
        return (albedo / albedo.mean(2, keepdim=True)) ** view.uniform(least, most)

    def marked(self, layers: Tensor, view: View, is_partial: NDArray[np.bool_], is_bright: float = 0) -> Tensor:
        """With lettering or a pattern on them; `is_bright` is the chance of any colour in place of an ink."""
        palette = Canvas(1, view.rng)
        inks = np.array([palette.any_colour() if bright else art.ink(palette) for bright in view.chance(is_bright)])
        inks *= np.where(view.chance(0.15), view.between(0, 0.3), 1)[:, None]  # print is blacker than paint
        where = torch.maximum(view.cover(self.masks["region"]), view.each(~is_partial))
        return self._painted(layers, view, self._mark(view) * where, inks + 1e-4)

    def print(self, view: View) -> Tensor:
        """Layers of ink on paper, or now and then one plain colour."""
        palette = Canvas(1, view.rng)
        papers = [
            palette.colour("e0dcd0", "d0c098", "b8b8b8") if pale else palette.any_colour() for pale in view.chance(0.55)
        ]
        paper = view.each(papers) * self.markings(view, 0, 0.5) ** view.each(view.chance(0.7))
        level = view.put([[0], [0], [0.8], [0]]).expand(view.count, -1, paper.shape[2])
        layers = torch.cat([paper, paper, paper, level], 1)

        some, numbers = view.only(view.chance(0.45))
        if some.count:
            wash = some.cover(self.masks["wash"]) * some.uniform(0.2, 0.9)
            wash *= torch.maximum(self._mark(some), some.each(some.chance(0.6)))
            layers[numbers] = self._painted(
                layers[numbers], some, wash, np.array([art.ink(palette) for _ in some.sides])
            )
        for chance, is_partial, is_bright in ((0.3, 0.7, 0.6), (0.45, 0.7, 0.6), (0.5, 0.7, 0.6), (0.92, 0.3, 0)):
            some, numbers = view.only(view.chance(chance))
            if some.count:
                layers[numbers] = self.marked(layers[numbers], some, some.chance(is_partial), is_bright)
        layers[:, :9] = torch.lerp(layers[:, :9], layers[:, :9].mean(1, keepdim=True), view.each(view.chance(0.2)))
        return layers

    def _mark(self, view: View) -> Tensor:
        marks = self.masks["mark"]
        zoom = view.sides / marks.width * view.spread(0.55, 2.2)
        laying = view.laying(marks.width, zoom, upright=view.chance(0.6))
        cover = view.look(marks, view.rng.integers(len(marks), size=view.count), laying) / 255
        return ((cover - 0.5) * view.each(view.between(0, zoom).clip(1)) + 0.5).clamp(0, 1)  # enlarged, yet sharp

    def _painted(self, layers: Tensor, view: View, cover: Tensor, colours: NDArray[np.float64]) -> Tensor:
        passes = layers[:, :9].unflatten(1, (3, 3))
        ink = view.each(colours) * self.markings(view, 0, 0.8) ** view.each(view.chance(0.4))
        painted = (passes / passes[:, :1].clamp(min=1e-6)).clamp(max=3) * ink[:, None]
        passes.lerp_(painted, (cover * view.each(view.between(0.8, 1.5).clip(max=1)))[:, None])
        return layers
