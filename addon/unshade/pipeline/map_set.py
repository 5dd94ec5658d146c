"""The maps of one photo, on their way from the networks to the user."""

from dataclasses import dataclass

from ..imaging.encoding import Encoding, Pixels


@dataclass(frozen=True)
class MapSet:
    """Steps make a new set and leave its arrays as they are, so that an earlier set can be used again."""

    pixels: dict[str, Pixels]
    """By name, each height × width × channels."""
    encodings: dict[str, Encoding]
    """How each is stored, or is to be once it is made."""
    periodic: bool
    aspect: float
    """The surface's true width ÷ its height."""
