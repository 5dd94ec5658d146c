"""What decides the content of a dataset's frames."""

from dataclasses import dataclass

from .errors import GeneratorError
from .materials.families import FAMILIES

KINDS = ("surfaces", "streets", "scans")
RANGES = {
    "size": (16, 2048),
    "seed": (0, 2**32 - 1),
    "samples": (1, 4096),
    "suns": (1, 16),
    "library_share": (0, 1),
    "relief": (0, 10),
}


@dataclass(frozen=True)
class Settings:
    kind: str = "surfaces"
    size: int = 512
    seed: int = 0
    samples: int = 4
    suns: int = 2
    families: list[str] | None = None
    materials: str | None = None
    library_share: float = 0.5
    relief: float = 1.0
    hdris: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise GeneratorError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}")
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise GeneratorError(f"{name} must be from {low} to {high}, not {getattr(self, name)}")
        for name in ("families", "materials", "hdris"):
            if getattr(self, name) in ("", []):
                raise GeneratorError(f"{name} is empty; give it a value or leave it out")
            if getattr(self, name) and self.kind == "streets":
                raise GeneratorError(f"{name} applies to surfaces and scans only; leave it out for {self.kind}")
        for family in self.families or ():
            if family not in FAMILIES:
                raise GeneratorError(f"families: there is no {family!r}; choose from {', '.join(FAMILIES)}")

    @property
    def resolution(self) -> tuple[int, int]:
        """Width and height."""
        return self.size, self.size * 3 // 4 if self.kind == "streets" else self.size
