"""Moving the sun's shadows from where they were traced to where the texture has them.

A mesh is only roughly what threw the shadows. A traced edge that is a little off would leave a dark line on one
side and a bright one on the other.
"""

from dataclasses import dataclass, replace

import numpy as np

from .pairs import FLOOR, metric
from .regions import local_mean
from .scan import Flags, Floats, dot, grey
from .surface import Surface

BAND, SURROUNDINGS = 0.024, 0.04  # of the scan's size: the width of an edge's doubt, and where its albedo is learnt
SHARES = np.array([0, 0.12, 0.3, 0.6, 1], np.float32)  # of the sun, that a node may turn out to get
SHARES_PRIOR = np.array([0.44, 0.04, 0.04, 0.04, 0.44], np.float32)
COHERENCE = 2.0  # a node and its neighbours count as this many observations
FREEDOM = 4  # of the Student's t that the log albedo follows


@dataclass(frozen=True)
class Lighting:
    """On the nodes, in RGB, as a factor of the light on a level card."""

    ambient: Floats
    sun: Floats
    """If nothing were in the way."""
    share: Floats
    """Of the sun, that arrives. It has no channels."""

    @property
    def total(self) -> Floats:
        return self.ambient + self.sun * self.share[:, None]


def snapped(
    surface: Surface, colours: Floats, is_known: Flags, traced: Lighting, suspect: Flags | None = None
) -> Lighting:
    """Near an edge, and where `suspect` says, each node takes the share that makes its albedo like its neighbours'."""
    ambient, sun, smoothed = grey(traced.ambient), grey(traced.sun), surface.graph.smoothed
    around = local_mean(surface, traced.share[:, None], sun, BAND)[:, 0]
    doubt = np.clip(8 * around * (1 - around), 0 if suspect is None else suspect, 1) * (sun > 0.1 * ambient)
    band = np.flatnonzero((doubt > 0.02) & is_known)
    if len(band) < 2:
        return traced

    seen = np.log(smoothed(colours) + np.float32(FLOOR * colours.mean()))
    albedo = seen - np.log(smoothed(traced.total))
    usual = local_mean(surface, albedo, is_known * (1.02 - doubt), SURROUNDINGS)
    matrix = metric((albedo - usual)[is_known][:: surface.count // 20_000 + 1])
    seen, base, beam = (seen - usual)[band], traced.ambient[band], traced.sun[band]
    evidence = np.zeros((len(SHARES) + 1, surface.count), np.float32)
    for row, off in enumerate([*(seen - np.log(base + beam * share) for share in SHARES), (albedo - usual)[band]]):
        evidence[row, band] = -(FREEDOM + 3) / 2 * np.log1p(dot(off @ matrix, off) / FREEDOM)
    evidence = smoothed(evidence.T, 2)[band]
    likelihood = np.exp(COHERENCE * (evidence - evidence.max(1, keepdims=True)))
    moved, stayed = likelihood[:, :-1] * SHARES_PRIOR, likelihood[:, -1]

    # How often the tracing is wrong is itself fitted, so an exact mesh keeps its exact shadows.
    wrong, doubt, either = 0.3, doubt[band], moved.sum(1)
    for _ in range(12):
        posterior = wrong * doubt * either / (wrong * doubt * either + (1 - wrong * doubt) * stayed + 1e-30)
        wrong = min(float(posterior.sum() / doubt.sum()), 0.9)
    ambient, sun, share = ambient[band], sun[band], traced.share.copy()
    found = dot(moved, np.log(ambient[:, None] + sun[:, None] * SHARES)) / (either + 1e-30)
    light = np.exp(posterior * found + (1 - posterior) * np.log(ambient + sun * share[band]))
    share[band] = np.clip((light - ambient) / sun, 0, 1)
    return replace(traced, share=share)
