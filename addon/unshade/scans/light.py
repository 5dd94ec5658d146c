"""The one log gain of a whole scan: the fitted daylight first, and then what the network still sees."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..imaging.encoding import brightest_channel
from . import daylight, paint, views
from .ambient import ambient
from .pairs import Pairs
from .scan import Flags, Floats, dot, grey
from .shadows import Lighting, snapped
from .surface import Surface

Progress = Callable[[float], None]

LEAST_PAIRS = 8
EXPLAINED = 0.6  # of a shadow's depth, by the sun that it blocks
LIT = 0.05  # the quantile of the network's log gain that is taken for full light
SHADED = 0.02  # the share of the nodes that it must find dark, for a search for shadows of unscanned things
BENEFITS = (0.005, 0.009)  # falls of the loss: below the first the scan is unlit, and from the second it is lit
LEVEL, LEVEL_SHARE = np.cos(np.radians(15)), 0.01  # of the nodes that must be so level and lit, to stand for a card
UNCLIPPED = 0.99  # the share of the surface that must stay under white


def part(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction)


class LightFinder:
    def __init__(self, surface: Surface, colours: Floats, is_known: Flags, network: views.Delighter) -> None:
        self.surface, self.colours, self.is_known, self.network = surface, colours, is_known, network
        self.pairs = Pairs.draw(surface, colours, is_known)

    def log_gain(self, progress: Progress) -> Floats:
        """Nodes × RGB."""
        if len(self.pairs.ratios) < LEAST_PAIRS or not self.colours.any():
            return np.zeros_like(self.colours)
        self.sky, self.bounce = ambient(self.surface, self.colours, part(progress, 0, 0.2))
        lighting = self._snapped(self._fitted(self.pairs, np.ones(self.surface.count, bool)))
        light, residual = self._seen(lighting, part(progress, 0.3, 0.6))
        if shaded := self._with_unscanned_shadows(lighting, light, residual):
            lighting = shaded
            light, residual = self._seen(lighting, part(progress, 0.7, 1))
        rough = paint.is_rough(self.pairs, grey(residual))
        least, total = paint.DARK if rough else paint.FAINT, grey(lighting.total)
        is_paint = self._is_paint(grey(residual), lighting, least, rough)
        # Likewise a pale region, which only sun that the tracing missed could account for.
        in_sun = grey(lighting.ambient + lighting.sun)
        is_paint |= paint.is_paint(self.surface, self.pairs, -grey(residual), in_sun, total, least, rough)
        weight = np.maximum(1 - 4 * self._spread(is_paint), 0) * paint.credibility(self.pairs, grey(residual))
        return self._under_white(residual * weight[:, None] - np.log(light))

    def _fitted(self, pairs: Pairs, is_open: Flags) -> Lighting:
        """`is_open` is false where something that was not scanned hides the sun."""
        surface = self.surface
        sky, bounce = (surface.interpolated(values) for values in (self.sky, self.bounce))
        fitted = daylight.fit(surface, pairs, sky[pairs.nodes], bounce[pairs.nodes], is_open[pairs.nodes])
        cosine = np.maximum(dot(surface.normals, fitted.direction), 0)
        exposure = fitted.exposure(surface, slice(None))
        cosine = np.maximum(cosine, exposure)  # a wide sun reaches past the terminator
        around = fitted.ambient(sky, bounce)
        card = _full_light(fitted, (around + exposure[:, None] * fitted.sun)[pairs.nodes], surface.normals[pairs.nodes])
        return Lighting(around / card, cosine[:, None] * (fitted.sun / card), exposure / (cosine + 1e-6))

    def _snapped(self, lighting: Lighting, suspect: Flags | None = None) -> Lighting:
        return snapped(self.surface, self.colours, self.is_known, lighting, suspect)

    def _seen(self, lighting: Lighting, progress: Progress) -> tuple[Floats, Floats]:
        """The light to take out, and the network's log gain for what is left."""
        trust = np.float32(np.interp(self.pairs.benefit(lighting.total), BENEFITS, (0, 1)))
        light = self.surface.graph.smoothed(lighting.total) ** trust
        residual = views.network_log_gain(self.surface, self.colours / light, self.is_known, self.network, progress)
        known = residual[self.pairs.nodes]
        return light, residual - np.median(known[grey(known) <= np.quantile(grey(known), 0.6)], 0)

    def _with_unscanned_shadows(self, lighting: Lighting, light: Floats, residual: Floats) -> Lighting | None:
        """They spoil the first fit, so it is made again without the sun where the network sees shade."""
        nodes, darkness = self.pairs.nodes, grey(residual)
        darkness = darkness - np.quantile(darkness[nodes], LIT)
        is_dark = darkness > paint.DARK
        if is_dark[nodes].mean() < SHADED:
            return None
        # A penumbra is neither lit nor shaded, and would make the sun seem weak.
        depth = np.median(darkness[is_dark])
        if len((clear := self.pairs.among(np.abs(darkness / depth - 0.5) > 0.3)).ratios) < LEAST_PAIRS:
            return None
        refitted = self._fitted(clear, darkness < depth / 2)
        # On a scan that seemed unlit, a sun whose loss is not what darkens these nodes was made up to explain paint.
        explained = np.median(np.log(grey(refitted.total) / grey(refitted.ambient))[darkness > depth / 2])
        if explained < EXPLAINED * depth and self.pairs.benefit(lighting.total) < BENEFITS[1]:
            return None
        # How much darker the network finds each node than it would be if nothing unscanned were in the way.
        darkness = darkness + np.log(grey(refitted.total) / grey(light))
        darkness -= np.median(darkness[nodes][~is_dark[nodes]])
        is_paint = self._is_paint(darkness, refitted, paint.DARK, paint.is_rough(self.pairs, grey(residual)))
        is_shadow = (darkness > paint.FAINT) & (self._spread(is_paint) == 0)
        lost = grey(refitted.total) * (1 - np.exp(-darkness)) / (grey(refitted.sun) + 1e-6)
        share = np.clip(refitted.share - lost * is_shadow, 0, 1)
        if (refitted.share - share > 0.2)[nodes].mean() < SHADED / 2:
            return None
        shaded = self._snapped(replace(refitted, share=share), is_shadow)
        return shaded if self.pairs.benefit(shaded.total) > self.pairs.benefit(lighting.total) + BENEFITS[0] else None

    def _is_paint(self, log_gain: Floats, lighting: Lighting, least: float, rough: bool) -> Flags:
        return paint.is_paint(
            self.surface, self.pairs, log_gain, grey(lighting.total), grey(lighting.ambient), least, rough
        )

    def _spread(self, flags: Flags) -> Floats:
        """The network's gain fades out a little beyond a region."""
        return self.surface.graph.smoothed(flags.astype(np.float32), 4)

    def _under_white(self, log_gain: Floats) -> Floats:
        """Where lifting the shade would clip, the whole albedo comes down."""
        seen = self.colours[self.pairs.nodes]
        before, after = (brightest_channel(each[None])[0] for each in (seen, seen * np.exp(log_gain[self.pairs.nodes])))
        return log_gain - np.float32(np.log(max(np.quantile(after / np.maximum(before, 1), UNCLIPPED), 1)))


def _full_light(fitted: daylight.Daylight, light: Floats, normals: Floats) -> Floats:
    """On a level card. It takes its colour from the scan's own level, well-lit parts, so that those keep theirs."""
    card = fitted.on_card(float(np.median(grey(light))))
    card = card * min(1, float(np.quantile(grey(light), 0.99) / grey(card)))  # nothing is known of brighter light
    is_card = (normals[:, 2] > LEVEL) & (np.abs(np.log(grey(light) / grey(card))) < 0.25)
    return np.median(light[is_card], 0) if is_card.mean() > LEVEL_SHARE else card
