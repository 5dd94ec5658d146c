"""Repaints and relights street frames, so that a few hundred stand for many."""

import numpy as np
import torch
from torch import Tensor
from unshade.pipeline.coarse_to_fine import THUMBNAIL

from ..config import Mix
from .paint import Painter
from .remix import recolouring
from .supply import Streets
from .view import Laying, Textures, View


def pictures(frames: Streets, painter: Painter, mix: Mix, view: View) -> tuple[Tensor, Tensor, Tensor]:
    """The photo, the albedo and the photo without cast shadows, stacked; the sky mask; and the light.

    The light is as `Streets.light`, or all 0 under an overcast sky.
    """
    textures, rng, count = frames.textures, view.rng, view.count
    numbers, mirror = rng.integers(len(textures), size=count), rng.choice([-1, 1], count)
    zoom = view.sides / textures.height * np.where(view.chance(0.6), 1, view.spread(1, 1.7))
    room = (np.array([textures.width, textures.height]) - (view.sides / zoom)[:, None]) / 2
    turn = np.eye(2) * np.stack([mirror, mirror**2], 1)[:, None]
    layers = view.look(textures, numbers, Laying(turn, zoom, room * rng.uniform(-1, 1, (count, 2)), repeats=False))
    albedo, sky, sun, arriving, blocked, is_sky = layers[:, :12].clamp(min=0).split([3, 3, 3, 1, 1, 1], 1)
    place, is_sky = layers[:, 12:], is_sky.clamp(max=1)
    # The width of a pixel at each point, in metres.
    footprint = place.square().sum(1, keepdim=True).sqrt() / view.each(frames.focal[numbers] * zoom)
    footprint[..., : THUMBNAIL**2] *= view.each(view.sides / THUMBNAIL)

    paint = recolouring(albedo, view, 0.2) ** view.each(view.chance(mix.recolour))
    paint = paint * _grain(painter, view, place, footprint) ** view.each(view.chance(mix.grained))
    paint = torch.lerp(
        torch.minimum(paint, 0.92 / albedo.amax(1, keepdim=True).clamp(min=0.01)), _clouds(painter, view), is_sky
    )
    albedo, sky, sun = albedo * paint, sky * paint, sun * paint

    # Shadows of things that are not there, thrown along the sun's rays.
    towards = frames.sun[numbers]
    ground = place[:, :2] - place[:, 2:] * view.each(towards[:, :2] / towards[:, 2:])
    shade = _spread(painter.masks["shadow"], view, ground / view.each(view.spread(0.015, 0.07)))[:, :1] / 255
    shade = arriving * torch.lerp(shade.clamp(0, 1), shade.mean(2, keepdim=True), (footprint * 6 - 0.3).clamp(0, 1))
    shade *= view.each(view.chance(mix.cast))
    sun, blocked = torch.maximum(sun - albedo * shade, sun * (1 - shade / (arriving + 1e-3))), blocked + shade

    is_overcast = view.chance(mix.overcast / 3)
    ambient = (1 - frames.light[numbers, 3:]) * np.where(view.chance(0.4), 1, view.spread(0.5, 1.6))[:, None]
    is_harsh = view.chance(mix.harsh)
    ambient *= np.where(is_harsh, view.spread(0.35, 0.9), 1)[:, None]
    ambient *= np.exp(rng.normal(0, 0.1, (count, 1)) * [-1, 0, 1] * view.chance(mix.tinted)[:, None])
    share = (1 - ambient.clip(0.03, 0.85)) * ~is_overcast[:, None]
    photo = sun * view.each(share) + sky * torch.lerp(1 - view.each(share), 1 - view.each(share * 0.9), is_sky)
    unshadowed = photo + albedo * blocked * view.each(share)

    # Where no sun is in view, the brightest shade is the full light that a grey card would keep its value in.
    light = (photo * (1 - is_sky)).sum(1)[:, : THUMBNAIL**2 : 7] / (albedo.sum(1)[:, : THUMBNAIL**2 : 7] + 0.01)
    full = light.sort().values[:, int(0.96 * light.shape[1])].clamp(0.1, 1)[:, None, None]
    albedo = albedo * full + photo * is_sky
    code = np.hstack([frames.light[numbers, :3], share]) * ~is_overcast[:, None]
    code[:, 0] *= mirror
    shown = torch.stack([photo, albedo, unshadowed]) / full ** view.uniform(0, 1)
    return shown * (shown / 0.25 + 1e-3) ** view.each(view.between(0, 0.35) * is_harsh), is_sky, view.put(code)


def _spread(textures: Textures, view: View, place: Tensor, numbers: np.ndarray | None = None) -> Tensor:
    """A texture's first channels at places given in its pixels, mirrored without end."""
    numbers = view.rng.integers(len(textures), size=view.count) if numbers is None else numbers
    place = ((place + view.uniform(0, 4000)) % (2 * textures.width) - textures.width).abs()
    return view.sample(textures.atlas[:, :3, :, : textures.width][view.index(numbers)].float(), place, "bilinear")


def _grain(painter: Painter, view: View, place: Tensor, footprint: Tensor) -> Tensor:
    """Scanned markings, one on the ground and one on all that stands, fading where they are too fine to see."""
    x, y, z = place.split(1, 1)
    factors = []
    for coordinates in (place[:, :2], torch.cat([x + y, z], 1)):
        texel = view.each(view.spread(0.006, 0.04))
        albedo = _spread(painter.frames.textures, view, coordinates / texel, painter.unlit(view)) + 0.01
        factors.append((albedo / albedo.mean(2, keepdim=True)) ** (view.uniform(0, 0.7) / (1 + footprint / texel / 2)))
    return torch.where(z < 0.2, factors[0], factors[1]) * painter.markings(view, 0, 0.25)


def _clouds(painter: Painter, view: View) -> Tensor:
    cloud = view.cover(painter.masks["wash"]) * view.uniform(-0.3, 1.2) * view.put([[1.2], [1], [0.7]])
    return (cloud + view.normal(0.1, 0.45) + view.normal(0, 0.2) * view.put([[-1], [0], [1]])).exp()
