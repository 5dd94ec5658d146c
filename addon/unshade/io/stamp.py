"""The line in a file's metadata that marks it as Unshade's, and says what it was made from."""

import hashlib
import re
from dataclasses import dataclass

PREFIX = "unshade-output/1"
PATTERN = re.compile(rf"{PREFIX} (\w{{16}})-(\w{{16}})-(\w{{16}})".encode())


@dataclass(frozen=True)
class Stamp:
    """Digests only, so that a texture gives away no name or path."""

    place: str
    """Of the way from the output to its photo."""
    photo: str
    """Of the photo's name, size and time."""
    recipe: str
    """Of the model, the options and the mask."""

    @classmethod
    def of(cls, place: object, photo: object, recipe: object) -> "Stamp":
        return cls(*(hashlib.sha256(ascii(part).encode()).hexdigest()[:16] for part in (place, photo, recipe)))

    @classmethod
    def find(cls, metadata: bytes) -> "Stamp | None":
        found = PATTERN.search(metadata)
        return cls(*(part.decode() for part in found.groups())) if found else None

    def __str__(self) -> str:
        return f"{PREFIX} {self.place}-{self.photo}-{self.recipe}"

    def has_photo_of(self, other: "Stamp") -> bool:
        """A photo is still the same one after it was edited in place, or moved."""
        return self.place == other.place or self.photo == other.photo

    def has_result_of(self, other: "Stamp") -> bool:
        return (self.photo, self.recipe) == (other.photo, other.recipe)
