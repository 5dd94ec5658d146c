"""A mask that protects parts of the photo. The shader reads it, so painting needs no new run of the network."""

from typing import ClassVar

import bpy
from bpy.types import Context, Image, Operator, Paint

from ..client.results import name_for, set_tiles
from ..nodes import blending
from ..nodes.targets import active_nodes
from ..properties import mark

SIZE = 1024
WHITE = (1, 1, 1, 1)


class PaintMask(Operator):
    """Paint black where the photo should stay as it is, and white to de-light it again"""

    bl_idname = "unshade.paint_mask"
    bl_label = "Paint Mask"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("De-light a material's photo first")
        return active_nodes(context) is not None

    def execute(self, context: Context) -> set[str]:
        nodes = active_nodes(context)
        assert nodes
        node = nodes.mask or blending.add_mask(nodes)
        node.image = node.image or _new_mask(nodes.photo_image)
        nodes.activate(node)
        if context.space_data:
            _pick_up_brush(context, node.image)
        return {"FINISHED"}


class RemoveMask(Operator):
    """De-light the whole photo again"""

    bl_idname = "unshade.remove_mask"
    bl_label = "Remove Mask"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("There is no mask")
        return bool((nodes := active_nodes(context)) and nodes.mask)

    def execute(self, context: Context) -> set[str]:
        nodes = active_nodes(context)
        assert nodes
        if context.mode == "PAINT_TEXTURE":  # or the next stroke would land on the albedo
            bpy.ops.object.mode_set(mode="OBJECT")
        blending.remove_mask(nodes)
        return {"FINISHED"}


def _new_mask(photo: Image) -> Image:
    mask = bpy.data.images.new(name_for(photo, "mask"), SIZE, SIZE, is_data=True, tiled=photo.source == "TILED")
    mask.generated_color = WHITE
    mark(mask, "mask", photo=photo)
    if photo.source == "TILED":
        set_tiles(mask, [tile.number for tile in photo.tiles])
        for index in range(len(mask.tiles)):
            mask.tiles.active_index = index
            with bpy.context.temp_override(edit_image=mask):
                bpy.ops.image.tile_fill(color=WHITE, width=SIZE, height=SIZE, alpha=False)
    return mask


def _pick_up_brush(context: Context, mask: Image) -> None:
    paint = context.tool_settings.image_paint
    if context.space_data.type == "IMAGE_EDITOR":
        context.space_data.image, context.space_data.ui_mode = mask, "PAINT"
    elif context.object and context.object.type == "MESH":
        bpy.ops.object.mode_set(mode="TEXTURE_PAINT")
        paint.canvas = mask  # for those who paint in Single Image mode; the others paint on the active node
    load_black(context, paint)


def load_black(context: Context, paint: Paint) -> None:
    # A white brush would seem to do nothing. The shared colour moved into each paint mode in Blender 5.0.
    shared = (paint if bpy.app.version >= (5, 0) else context.tool_settings).unified_paint_settings
    for colours in filter(None, (shared, paint.brush)):
        colours.color, colours.secondary_color = (0, 0, 0), (1, 1, 1)
