"""What decides the content of a dataset's frames."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    size: int = 512
    seed: int = 0
    samples: int = 4
    suns: int = 2
    families: str | None = None
    materials: str | None = None
    library_share: float = 0.5
    hdris: str | None = None
