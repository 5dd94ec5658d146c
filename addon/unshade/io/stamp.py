"""The line in a file's metadata that marks it as Unshade's, says what it was made from, and shows any later change."""

import hashlib
import re
from dataclasses import dataclass

from . import png
from .likeness import Likeness

UNKNOWN = Likeness()
UNSEALED = "0" * 16
PATTERN = re.compile(
    rb"unshade-output/[12] (?P<place>\w{16})-(?P<photo>\w{16})-(?P<recipe>\w{16})"
    rb"(?:-(?P<shot>[0-9a-f]{4})-(?P<pattern>[0-9a-f]{64})-(?P<content>\w{16}))?"
)


@dataclass(frozen=True)
class Stamp:
    """Digests only, so that a texture gives away no name or path."""

    place: str
    """Of the way from the output to its photo."""
    photo: str
    """Of the photo's name, size and time."""
    recipe: str
    """Of the model, the options and the masks."""
    likeness: Likeness | None = UNKNOWN
    """Version 1 has none."""

    @classmethod
    def of(cls, place: object, photo: object, recipe: object) -> "Stamp":
        digests = [_digest(ascii(part).encode()) for part in (place, photo, recipe)]
        return cls(digests[0], digests[1], digests[2])

    @classmethod
    def find(cls, metadata: bytes) -> "Stamp | None":
        if not (found := PATTERN.search(metadata)):
            return None
        likeness = Likeness(int(found["shot"], 16), int(found["pattern"], 16)) if found["content"] else None
        return cls(found["place"].decode(), found["photo"].decode(), found["recipe"].decode(), likeness)

    def __str__(self) -> str:
        """It ends in room for the digest of the whole file, which `seal` fills in."""
        shot, pattern = self.likeness or UNKNOWN
        return f"unshade-output/2 {self.place}-{self.photo}-{self.recipe}-{shot:04x}-{pattern:064x}-{UNSEALED}"

    def has_photo_of(self, other: "Stamp") -> bool:
        """A photo is still the same one after it was moved, or edited in place. Cameras reuse names, so the place
        alone proves nothing."""
        if self.likeness is None or other.likeness is None:
            return self.photo == other.photo
        return (self.place == other.place or self.photo == other.photo) and self.likeness.matches(other.likeness)

    def has_result_of(self, other: "Stamp") -> bool:
        return (self.photo, self.recipe) == (other.photo, other.recipe)


def seal(file: bytearray) -> None:
    """Put the digest of a file's bytes into its stamp. A BMP has no stamp, and stays as it is."""
    if found := PATTERN.search(file):
        _put(file, found.start("content"), UNSEALED)
        _put(file, found.start("content"), _digest(file))


def is_untouched(file: bytes) -> bool:
    """Whether these are provably the very bytes that Unshade wrote."""
    if not (found := PATTERN.search(file)):
        return False
    if not found["content"]:
        return png.has_own_layout(file)
    sealed = bytearray(file)
    seal(sealed)
    return sealed == file


def _put(file: bytearray, position: int, digest: str) -> None:
    file[position : position + len(digest)] = digest.encode()
    if file.startswith(png.SIGNATURE):
        png.mend_checksum(file, position)


def _digest(data: bytes | bytearray) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
