"""The models and the maps that each gives. Importing this loads no library."""

MAPS = {
    "surface": ("albedo", "light", "normal", "height", "roughness"),
    "scene": ("albedo", "light", "shading", "shadow"),
}
LIGHT_MAPS = ("light", "shading", "shadow")
"""Factors of the photo, in linear light."""

DATA_MAPS = ("normal", "height", "roughness")
"""Numbers from 0 to 1 that are no colours."""

HEIGHT_RANGE = 0.125
"""The height from black to white, as a share of the picture's longer side."""


def check(model: str, names: list[str]) -> None:
    if model not in MAPS:
        raise ValueError(f"there is no model {model!r}; choose from {', '.join(MAPS)}")
    for name in names:
        if name not in MAPS[model]:
            others = "".join(f", or the {other} model" for other in MAPS if name in MAPS[other])
            raise ValueError(f"the {model} model has no map {name!r}; choose from {', '.join(MAPS[model])}{others}")
