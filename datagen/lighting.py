"""Suns and skies. Each is scaled so that, alone, it shows a level, unshaded card at its own albedo."""

from dataclasses import dataclass

import numpy as np

from .mesh import Array

SKY_KINDS = ("grey", "coloured", "overcast")


@dataclass(frozen=True)
class Sun:
    elevation: float  # degrees
    azimuth: float  # degrees, anticlockwise from +x
    width: float = 0.53  # degrees; haze and thin cloud widen it

    @property
    def direction(self) -> Array:
        """The unit vector towards the sun."""
        elevation, azimuth = np.radians([self.elevation, self.azimuth])
        return np.array([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)])

    @property
    def strength(self) -> float:
        return float(np.pi / self.direction[2])


def random_sun(rng: np.random.Generator) -> Sun:
    width = rng.uniform(0.5, 3) if rng.random() < 0.7 else rng.uniform(3, 35)
    return Sun(rng.triangular(14, 38, 80), rng.uniform(0, 360), width)


def _elevations(rows: int) -> Array:
    return ((np.arange(rows)[:, None] + 0.5) / rows - 0.5) * np.pi


def generated_sky(kind: str, rng: np.random.Generator) -> Array:
    """An equirectangular sky, bottom row first, with no sun disc."""
    elevation, azimuth = _elevations(32), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    up = np.maximum(np.sin(elevation), 0)
    glow = np.exp(rng.uniform(0, 1.5) * np.cos(elevation) * np.cos(azimuth))
    brightness = (1 + 2 * up if kind == "overcast" else 1.6 - up) * glow
    blue = up[..., None] * rng.uniform(0.2, 0.7) * (kind == "coloured")
    return brightness[..., None] * np.exp(blue * [-1, 0, 1])


def on_level_card(sky: Array) -> Array:
    """The colour that a sky gives a level white card."""
    elevation = _elevations(len(sky))
    weight = np.maximum(np.sin(elevation), 0) * np.cos(elevation)
    return (sky.mean(1) * weight).sum(0) / weight.sum()


def exposed(sky: Array) -> Array:
    """Expose and white-balance a sky on a level card."""
    return sky / on_level_card(sky)
