"""What each engine wants its textures to be: their names, channels and depths. Importing this loads no library."""

from dataclasses import dataclass

NEUTRAL = {"ao": 1.0, "roughness": 0.5, "metallic": 0.0, "unused": 0.0}
"""What a packed channel holds where there is no map of its name."""


@dataclass(frozen=True)
class Channel:
    source: str
    """The name of a map, or of a constant."""
    index: int = 0
    inverted: bool = False


@dataclass(frozen=True)
class Texture:
    name: str
    """Of its file, with {} for the photo's stem."""
    map: str
    """The map that it is, or whose kind it has if it is packed."""
    channels: tuple[Channel, ...] = ()
    """If it is packed."""
    bits: int | None = 8
    """None for as many as the photo has."""

    @property
    def maps(self) -> set[str]:
        """Those that it is made of."""
        return {channel.source for channel in self.channels} - {"metallic", "unused"} if self.channels else {self.map}


@dataclass(frozen=True)
class Preset:
    label: str
    textures: tuple[Texture, ...]

    @property
    def maps(self) -> tuple[str, ...]:
        """Those that must be made for it."""
        return tuple(sorted({name for texture in self.textures for name in texture.maps}))


ORM = (Channel("ao"), Channel("roughness"), Channel("metallic"))
UNITY_MASK = (Channel("metallic"), Channel("ao"), Channel("unused"), Channel("roughness", inverted=True))
DIRECTX_NORMAL = (Channel("normal", 0), Channel("normal", 1, inverted=True), Channel("normal", 2))
METALLIC = Texture("{}_metallic", "roughness", (Channel("metallic"),))

PRESETS = {
    "gltf": Preset(
        "glTF",
        (
            Texture("{}_baseColor", "albedo"),
            Texture("{}_normal", "normal"),
            Texture("{}_occlusionRoughnessMetallic", "roughness", ORM),
        ),
    ),
    "unreal": Preset(
        "Unreal Engine",
        (
            Texture("T_{}_BC", "albedo"),
            Texture("T_{}_N", "normal", DIRECTX_NORMAL),
            Texture("T_{}_ORM", "roughness", ORM),
            Texture("T_{}_H", "height", bits=16),
        ),
    ),
    "unity": Preset(
        "Unity",
        (
            Texture("{}_BaseMap", "albedo"),
            Texture("{}_Normal", "normal"),
            Texture("{}_MaskMap", "roughness", UNITY_MASK),
            Texture("{}_Height", "height", bits=16),
        ),
    ),
    "godot": Preset(
        "Godot",
        (
            Texture("{}_albedo", "albedo"),
            Texture("{}_normal", "normal"),
            Texture("{}_orm", "roughness", ORM),
            Texture("{}_height", "height", bits=16),
        ),
    ),
}


def plain(name: str) -> Texture:
    """A map as it is, in a file of its own."""
    return Texture("{}_" + name, name, bits=None)
