"""What the panel and its sub-panels are made from. Blender needs a class of each for every editor."""

import textwrap
from typing import ClassVar

from bpy.types import Context, Panel, PropertyGroup, UILayout

EDITORS = {"VIEW_3D": "view_3d", "IMAGE_EDITOR": "image_editor", "NODE_EDITOR": "shader_editor"}
CHARACTER_WIDTH = 7  # pixels at a scale of 1; Blender cuts a label short rather than wrap it


class Section(Panel):
    """A base for sub-panels. They start closed, and stand in the order of `bl_order`."""

    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}
    editors: ClassVar[tuple[str, ...]] = tuple(EDITORS)


def panel_id(editor: str) -> str:
    return f"UNSHADE_PT_{EDITORS[editor]}"


def in_editor(base: type[Panel], editor: str, name: str, **attributes: str) -> type[Panel]:
    return type(name, (base,), {"bl_space_type": editor, "bl_region_type": "UI", "bl_category": "Unshade"} | attributes)


def sub_panels(*sections: type[Section]) -> list[type[Panel]]:
    """The classes to register."""
    return [
        in_editor(section, editor, f"{panel_id(editor)}_{section.__name__.lower()}", bl_parent_id=panel_id(editor))
        for section in sections
        for editor in section.editors
    ]


def draw_strength(layout: UILayout, record: PropertyGroup) -> None:
    """With Show Original, which overrides it."""
    row = layout.row()
    row.active = not record.show_photo
    row.prop(record, "strength")
    layout.prop(record, "show_photo", toggle=True, icon="ARROW_LEFTRIGHT")


def draw_note(layout: UILayout, context: Context, text: str) -> None:
    characters = int(context.region.width / context.preferences.system.ui_scale / CHARACTER_WIDTH) - 5
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(characters, 10)):
        column.label(text=line, translate=False)
