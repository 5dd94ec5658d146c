"""Repaints and relights street frames, so that a few hundred stand for many."""

import numpy as np
import torch
from torch import Tensor
from unshade.pipeline.schedule import THUMBNAIL

from ..config import Mix
from .frame_pool import Streets
from .paint import Painter, contrast
from .remix import recolouring
from .sampling import Mipmaps, UVTransform, View


def pictures(frames: Streets, painter: Painter, mix: Mix, view: View) -> tuple[Tensor, Tensor, Tensor]:
    """The photo, the albedo and the photo without cast shadows, stacked; the sky mask; and the light.

    The light is as `Streets.light`, or all 0 under an overcast sky.
    """
    random = view.random
    textures, rng, count = frames.textures, random.rng, view.count
    numbers, mirror = rng.integers(len(textures), size=count), rng.choice([-1, 1], count)
    zoom = view.sides / textures.height * np.where(random.chance(0.6), 1, random.log_uniform(1, 1.7))
    room = (np.array([textures.width, textures.height]) - (view.sides / zoom)[:, None]) / 2
    turn = np.eye(2) * np.stack([mirror, mirror**2], 1)[:, None]
    uv = UVTransform(turn, zoom, room * rng.uniform(-1, 1, (count, 2)), repeats=False)
    layers = view.texture(textures, numbers, uv)
    albedo, sky, sun, arriving, blocked, is_sky = layers[:, :12].clamp(min=0).split([3, 3, 3, 1, 1, 1], 1)
    place, is_sky = layers[:, 12:], is_sky.clamp(max=1)
    # The width of a pixel at each point, in metres.
    footprint = place.square().sum(1, keepdim=True).sqrt() / random.each(frames.focal[numbers] * zoom)
    footprint[..., : THUMBNAIL**2] *= random.each(view.sides / THUMBNAIL)

    paint = recolouring(albedo, view, 0.2) ** random.each(random.chance(mix.recolour))
    paint = paint * _grain(painter, view, place, footprint) ** random.each(random.chance(mix.grained))
    paint = torch.minimum(paint, 0.92 / albedo.amax(1, keepdim=True).clamp(min=0.01))
    paint = torch.lerp(paint, _clouds(painter, view), is_sky)
    albedo, sky, sun = albedo * paint, sky * paint, sun * paint

    # Shadows of things that are not there, thrown along the sun's rays.
    towards = frames.sun[numbers]
    ground = place[:, :2] - place[:, 2:] * random.each(towards[:, :2] / towards[:, 2:])
    ground = ground / random.each(random.log_uniform(0.015, 0.07))
    shade = _mirror_tiled(painter.masks["shadow"], view, ground)[:, :1] / 255
    shade = arriving * torch.lerp(shade.clamp(0, 1), shade.mean(2, keepdim=True), (footprint * 6 - 0.3).clamp(0, 1))
    shade *= random.each(random.chance(mix.cast))
    sun, blocked = torch.maximum(sun - albedo * shade, sun * (1 - shade / (arriving + 1e-3))), blocked + shade

    is_overcast = random.chance(mix.overcast / 3)
    ambient = (1 - frames.light[numbers, 3:]) * np.where(random.chance(0.4), 1, random.log_uniform(0.5, 1.6))[:, None]
    is_harsh = random.chance(mix.harsh)
    ambient *= np.where(is_harsh, random.log_uniform(0.35, 0.9), 1)[:, None]
    ambient *= np.exp(rng.normal(0, 0.1, (count, 1)) * [-1, 0, 1] * random.chance(mix.tinted)[:, None])
    share = (1 - ambient.clip(0.03, 0.85)) * ~is_overcast[:, None]
    photo = sun * random.each(share) + sky * torch.lerp(1 - random.each(share), 1 - random.each(share * 0.9), is_sky)
    unshadowed = photo + albedo * blocked * random.each(share)

    # Where no sun is in view, the brightest shade is the full light that a grey card would keep its value in.
    light = (photo * (1 - is_sky)).sum(1)[:, : THUMBNAIL**2 : 7] / (albedo.sum(1)[:, : THUMBNAIL**2 : 7] + 0.01)
    full = light.sort().values[:, int(0.96 * light.shape[1])].clamp(0.1, 1)[:, None, None]
    albedo = albedo * full + photo * is_sky
    code = np.hstack([frames.light[numbers, :3], share]) * ~is_overcast[:, None]
    code[:, 0] *= mirror
    shown = torch.stack([photo, albedo, unshadowed]) / full ** random.uniform(0, 1)
    return shown * (shown / 0.25 + 1e-3) ** random.each(random.between(0, 0.35) * is_harsh), is_sky, random.tensor(code)


def _mirror_tiled(textures: Mipmaps, view: View, place: Tensor, numbers: np.ndarray | None = None) -> Tensor:
    """A texture's first channels at places given in its pixels, mirrored without end."""
    numbers = view.random.rng.integers(len(textures), size=view.count) if numbers is None else numbers
    place = ((place + view.random.uniform(0, 4000)) % (2 * textures.width) - textures.width).abs()
    pictures = textures.atlas[:, :3, :, : textures.width][view.random.index(numbers)]
    return view.sample(pictures.float(), place, "bilinear")


def _grain(painter: Painter, view: View, place: Tensor, footprint: Tensor) -> Tensor:
    """Scanned markings, one on the ground and one on all that stands, fading where they are too fine to see."""
    x, y, z = place.split(1, 1)
    factors = []
    for coordinates in (place[:, :2], torch.cat([x + y, z], 1)):
        texel = view.random.each(view.random.log_uniform(0.006, 0.04))
        albedo = _mirror_tiled(painter.frames.textures, view, coordinates / texel, painter.unlit(view)) + 0.01
        factors.append(contrast(albedo, view.random.uniform(0, 0.7) / (1 + footprint / texel / 2)))
    return torch.where(z < 0.2, factors[0], factors[1]) * painter.markings(view, 0, 0.25)


def _clouds(painter: Painter, view: View) -> Tensor:
    random = view.random
    cloud = view.mask(painter.masks["wash"]) * random.uniform(-0.3, 1.2) * random.tensor([[1.2], [1], [0.7]])
    return (cloud + random.normal(0.1, 0.45) + random.normal(0, 0.2) * random.tensor([[-1], [0], [1]])).exp()
