"""What Unshade keeps in a .blend file, beside ordinary images and nodes."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Image, Node, PropertyGroup

from ..errors import UnshadeError
from ..maps import DATA_MAPS, LIGHT_MAPS, MAPS
from ..material.presets import PRESETS
from ..models import MODELS
from ..options import SIZES, Corners

FORMAT = 3
"""The version of the records. Each has only added to the one before. A record with 0 has never been written."""

WIRED_MAPS = [name for spec in MODELS.values() for name in spec.maps if MAPS[name].socket]
MATERIAL_MAPS = tuple(name for name in WIRED_MAPS if name in DATA_MAPS)
LAYER_MAPS = tuple(name for name in WIRED_MAPS if name in LIGHT_MAPS)
SIZE_PRESETS = (0, 512, 1024, 2048, 4096, 8192)
SEPARATE_MAPS = "separate"
EXPORT_PRESETS = [
    *((name, preset.label, f"Named and packed for {preset.label}") for name, preset in PRESETS.items()),
    (SEPARATE_MAPS, "Separate Maps", "Each map in a file of its own"),
]
IDENTITY = (1, 0, 0, 0, 1, 0, 0, 0, 1)


def _option_changed(options: "OptionProperties", _context: Context) -> None:
    if isinstance(options, SceneRecord):
        options.format = FORMAT


class OptionProperties:
    """The panel's choices, which are each operator's arguments too. They apply the next time that one runs."""

    model: EnumProperty(
        name="Model",
        items=[
            ("surface", "Surface", "A texture, seen face on: a wall, the ground, bark"),
            ("scene", "Scene", "A street photo. Its shading and shadows arrive as layers with sliders"),
        ],
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    whole_material: BoolProperty(
        name="Whole Material",
        description="Also make roughness, normal and displacement, where the material has none of its own",
        default=True,
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    tileable: BoolProperty(
        name="Tileable",
        description="Keep a tiling texture seamless. Applies the next time you de-light",
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    seamless: BoolProperty(
        name="Make Seamless",
        description="Turn a photo that does not tile into a material that does",
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    size: IntProperty(
        name="Resolution",
        description="Pixels along the maps' longer side; 0 keeps the photo's",
        min=0,
        max=SIZES[1],
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    square: BoolProperty(
        name="Square",
        description="Make square maps whose side is a power of two. The material keeps the true proportions",
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    detail: EnumProperty(
        name="Detail",
        items=[
            ("fast", "Fast", "Find the light at a reduced size, and refine it"),
            ("full", "Full", "Find the light at the photo's full size, which is slower"),
        ],
        options={"SKIP_SAVE"},
        update=_option_changed,
    )


class ImageRecord(OptionProperties, PropertyGroup):
    """An albedo's record also holds the options that it was made with."""

    format: IntProperty()
    role: StringProperty(description='"mask", "painted", or the name of a map, such as "albedo"')
    aspect: FloatProperty(description="The surface's true width ÷ its height; 0 for that of the pixels")
    to_photo: FloatVectorProperty(size=9, default=IDENTITY, description="MapSet.to_photo, row by row")
    corners: FloatVectorProperty(size=8, description="Of the rectangle that was straightened; all 0 for none")
    upright: BoolProperty(description="The photo was read with its EXIF orientation and its colour profile")
    strokes: StringProperty(description="Of the fix brush, as JSON")
    packed_size: StringProperty(description="As made. Blender compresses when it packs, so a saved retouch changes it")

    # A custom property, because Blender 5.0 leaves an image's PointerProperty dangling when its target is deleted.
    @property
    def photo(self) -> Image | None:
        """The image that this one was made for."""
        return self.id_data.get("unshade_photo")

    @photo.setter
    def photo(self, image: Image) -> None:
        self.id_data["unshade_photo"] = image


class SceneRecord(OptionProperties, PropertyGroup):
    format: IntProperty(description="Written with the first option that differs from its default")
    export_preset: EnumProperty(name="For", items=EXPORT_PRESETS, update=_option_changed)
    size_preset: EnumProperty(
        name="Resolution",
        description="Pixels along the maps' longer side",
        items=[(str(size), str(size or "As the Photo"), "", size) for size in SIZE_PRESETS],
        get=lambda options: options.size,
        set=lambda options, size: setattr(options, "size", size),
    )


def mark(owner: Image | Node, role: str, **fields: object) -> None:
    for name, value in {"format": FORMAT, "role": role, **fields}.items():
        setattr(owner.unshade, name, value)


def check_format(owner: Image | Node) -> None:
    if owner.unshade.format > FORMAT:
        raise UnshadeError(f"{owner.name} was made by a newer Unshade; update the add-on")


def photo_behind(image: Image) -> Image:
    """The photo that `image` was made for, else `image` itself. Starting there, nothing is de-lit twice."""
    check_format(image)
    if image.unshade.format and not image.unshade.photo:
        raise UnshadeError(f"the photo behind {image.name} was deleted; open it again and de-light that")
    return image.unshade.photo or image


def map_of(photo: Image, role: str) -> Image | None:
    local = (image for image in bpy.data.images if not image.library)
    return next((image for image in local if image.unshade.photo == photo and image.unshade.role == role), None)


def corners_of(photo: Image) -> Corners | None:
    """Those that the photo's maps were made with. The albedo holds them, so that the photo stays untouched."""
    albedo = map_of(photo, "albedo")
    return tuple(albedo.unshade.corners) if albedo and any(albedo.unshade.corners) else None


def aspect_of(image: Image) -> float:
    """The true width ÷ height of what a map shows. Before format 3 this has Blender decode the image."""
    return float(image.unshade.aspect or (image.size[0] or 1) / (image.size[1] or 1))
