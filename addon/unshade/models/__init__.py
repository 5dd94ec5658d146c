"""Each model, described once, beside its weights. Importing this loads no library."""

from dataclasses import dataclass

LOG_GAIN, FEATURES = slice(0, 3), slice(3, 6)
"""A network's result has six planes: the log gain in red, green and blue, and three that are the model's own."""

ROWS, COLUMNS = 1, 2  # the axes of planes


@dataclass(frozen=True)
class Feature:
    name: str
    odd_along: int | None = None
    """The axis along which mirroring the photo changes its sign."""
    is_light_borne: bool = True
    """Only light reveals it, so it is 0 in a picture of one colour."""
    follows_albedo: bool = False
    """It belongs to the material, so it changes broadly only where the albedo does."""


@dataclass(frozen=True)
class ModelSpec:
    maps: tuple[str, ...]
    features: tuple[Feature, Feature, Feature]
    is_upright: bool
    """It has only seen upright pictures, which have a sky that it leaves alone."""

    @property
    def mirrors(self) -> list[tuple[int, ...]]:
        """The axes to flip, for each mirror image that it can be shown. They come in opposite pairs."""
        return [(), (COLUMNS,)] if self.is_upright else [(), (ROWS, COLUMNS), (ROWS,), (COLUMNS,)]


MODELS = {
    "surface": ModelSpec(
        ("albedo", "light", "normal", "height", "roughness", "ao"),
        (
            Feature("normal x", COLUMNS),
            Feature("normal y", ROWS),
            Feature("roughness", is_light_borne=False, follows_albedo=True),
        ),
        is_upright=False,
    ),
    "scene": ModelSpec(
        ("albedo", "light", "shading", "shadow"),
        (Feature("log shadow"), Feature("shadow tint"), Feature("sky", is_light_borne=False)),
        is_upright=True,
    ),
}
