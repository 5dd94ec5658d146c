"""Cuts large remixes into batches, and uses each batch twice. A GPU remixes many pairs about as quickly as a few."""

from collections.abc import Callable

from unshade.models import COLUMNS, ModelSpec

from .pairs import Pair

ECHO_DELAY = 4  # remixes between a batch and its mirror image


class Stream:
    """Gives each step's batch. Steps may come in any order, but in sequence each remix is made only once."""

    def __init__(self, remix: Callable[[int], Pair], batch: int, parts: int, echo: bool, spec: ModelSpec) -> None:
        self.remix, self.batch, self.parts, self.spec = remix, batch, parts, spec
        self.delay = ECHO_DELAY if echo else 0
        self.held: dict[int, Pair] = {}

    def __call__(self, step: int) -> Pair:
        lag = self.delay * self.parts
        # Once the delay has passed, new batches and echoes take turns.
        turns, is_echo = divmod(step - lag, 2) if 0 < lag <= step else (step - lag, 0)
        newest = (turns + lag) // self.parts
        needed = range(max(0, newest - self.delay), newest + 1)
        self.held = {number: self.held.get(number) or self.remix(number) for number in needed}
        number, part = divmod(turns if is_echo else turns + lag, self.parts)
        pair = Pair(*(values[part * self.batch : (part + 1) * self.batch] for values in self.held[number]))
        return mirrored(pair, self.spec) if is_echo else pair


def mirrored(pair: Pair, spec: ModelSpec) -> Pair:
    """Left for right."""
    pictures = {name: getattr(pair, name).flip(3) for name in Pair._fields[: Pair._fields.index("placement")]}
    placement, light = pair.placement.flip(2), pair.light.clone()
    odd = [channel for channel, feature in enumerate(spec.features) if feature.odd_along == COLUMNS]
    maps = (pictures[name][:, channel] for name in ("maps", "thumbnail_maps") for channel in odd)
    for rightward in (placement[..., 0], light[:, 0], *maps):
        rightward.neg_()
    return pair._replace(**pictures, placement=placement, light=light)
