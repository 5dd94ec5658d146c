"""A picture on its way from its file to the core: the header, the stored values, and the finished picture."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..imaging.encoding import Encoding, Pixels, colour_channels
from .colour_spaces import ColourSpace
from .likeness import Likeness
from .stamp import Stamp


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    """Upright, with a channel axis and straight alpha, and in sRGB primaries unless `exr_header` names others."""
    encoding: Encoding
    exr_header: dict[str, Any] = field(default_factory=dict)
    """An EXR's windows and primaries, which its results keep."""
    is_data: bool = False
    """Its numbers are no colours, so its file names no colour space."""
    focal_length: float | None = None
    """The 35 mm equivalent."""
    taken: str = ""
    """EXIF's date and time."""
    is_as_stored: bool = True
    """It was neither turned nor converted, so Blender shows its file alike."""

    @property
    def likeness(self) -> Likeness:
        return Likeness.of(self.pixels, self.taken)


@dataclass(frozen=True)
class Stored:
    """A file's values as they are stored, which is how Blender takes them, and what the file says that they mean."""

    pixels: Pixels
    """With a channel axis."""
    orientation: int = 1
    """EXIF's number for the turn that would set it upright."""
    space: ColourSpace | bytes | None = None
    """Named, or an ICC profile. Without one, integers are sRGB and floats are linear."""
    is_cmyk: bool = False
    is_premultiplied: bool = False
    is_converted: bool = False
    """Taken as they are, these values show other colours than `read` gives, or Blender cannot open the format."""
    exr_header: dict[str, Any] = field(default_factory=dict)
    focal_length: float | None = None
    taken: str = ""


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    is_float: bool
    stamp: Stamp | None
    """Present if Unshade wrote the file."""
    decode: Callable[[], Stored]


class Refusal(Exception):
    """Why a file is not read, without its name."""


def as_rgb(pixels: Pixels) -> Pixels:
    """Keeps the alpha."""
    return pixels if colour_channels(pixels) == 3 else np.dstack([pixels[..., :1], pixels[..., :1], pixels])
