"""A picture between its file and the core, and what its file says before it is decoded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..imaging.encoding import Encoding, Pixels
from .stamp import Stamp


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    """Upright, with a channel axis, and in sRGB primaries unless `exr_header` names others."""
    encoding: Encoding
    exr_header: dict[str, Any] = field(default_factory=dict)
    """An EXR's windows and primaries, which its results keep."""
    is_data: bool = False
    """Its numbers are no colours, so its file names no colour space."""
    focal_length: float | None = None
    """The 35 mm equivalent."""


@dataclass(frozen=True)
class Stored:
    """A file's values as Blender takes them: it applies neither EXIF rotation nor a colour profile."""

    pixels: Pixels
    """With a channel axis. CMYK is RGB already, since Blender makes it so."""
    orientation: int = 1
    """EXIF's number for the turn that would set it upright."""
    is_converted: bool = False
    """`read` would change its colours, since it is not in sRGB."""
    is_premultiplied: bool = False
    focal_length: float | None = None
    """The 35 mm equivalent."""


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    is_float: bool
    stamp: Stamp | None
    """Present if Unshade wrote the file."""
    decode: Callable[[], Picture]


class Refusal(Exception):
    """Why a file is not read, without its name."""
