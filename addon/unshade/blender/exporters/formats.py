"""What an export takes, by its operator's settings."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

import bpy
from bpy.types import Material

from ..client.sources import absolute
from .stand_ins import standing_in

Settings: TypeAlias = Mapping[str, Any]
StandIns: TypeAlias = AbstractContextManager[list[str]]

MAPS = ("roughness", "normal")  # none of the formats has a height, and only glTF an occlusion


def gltf(settings: Settings) -> StandIns:
    has_textures = settings["export_materials"] == "EXPORT" and settings["export_image_format"] != "NONE"
    scenes = [bpy.context.scene] if settings["use_active_scene"] else bpy.data.scenes
    materials = _materials(settings, settings["use_selection"], scenes) if has_textures else ()
    path, beside = absolute(settings["filepath"]), settings["export_keep_originals"]
    return standing_in(materials, (*MAPS, "ao"), path, beside, ungrouped=False)


def fbx(settings: Settings) -> StandIns:
    scenes = [bpy.context.scene] if settings["batch_mode"] == "OFF" else bpy.data.scenes
    has_textures = settings["object_types"] & {"MESH", "OTHER"}
    materials = _materials(settings, settings["use_selection"], scenes) if has_textures else ()
    return standing_in(materials, MAPS, absolute(settings["filepath"]), beside=settings["path_mode"] != "COPY")


def obj(settings: Settings) -> StandIns:
    """A script's call has only the settings that it names."""
    selected_only, has_textures = settings.get("export_selected_objects", False), settings.get("export_materials", True)
    materials = _materials(settings, selected_only, [bpy.context.scene]) if has_textures else ()
    return standing_in(materials, MAPS, absolute(settings["filepath"]), beside=True)


def _materials(settings: Settings, selected_only: bool, scenes: list[bpy.types.Scene]) -> Iterator[Material]:
    context = bpy.context
    if collection := bpy.data.collections.get(settings.get("collection", "")):
        objects = set(collection.all_objects)
    elif selected_only:
        objects = set(context.view_layer.objects.selected)
    elif settings.get("use_active_collection"):
        objects = set(context.view_layer.active_layer_collection.collection.all_objects)
    else:
        objects = {item for scene in scenes for item in scene.objects}
    materials = {slot.material for item in objects for slot in item.material_slots}
    for instance in context.evaluated_depsgraph_get().object_instances:  # what modifiers and instances add
        if (instance.parent or instance.object).original in objects:
            materials.update(slot.material.original for slot in instance.object.material_slots if slot.material)
    yield from sorted(filter(None, materials), key=lambda material: material.name)
