"""Running each exporter among the stand-ins. Blender has no handler for an export, so each needs a way of its own."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import bpy
from bpy.types import Context, Operator

from ...errors import UnshadeError
from ..registry import Registry
from . import formats
from .formats import Settings, StandIns

PYTHON_EXPORTERS = {"io_scene_gltf2": ("ExportGLTF2", formats.gltf), "io_scene_fbx": ("ExportFBX", formats.fbx)}
"""By the add-on's module: the operator's class, whose `execute` is wrapped."""


def register(registry: Registry) -> None:
    wrapped = set()

    @bpy.app.handlers.persistent
    def wrap_exporters(*_arguments: object) -> None:
        """Again and again, because an exporter's add-on may be enabled after this one."""
        for module, (name, stand_ins) in PYTHON_EXPORTERS.items():
            if (cls := getattr(sys.modules.get(module), name, None)) and cls not in wrapped:
                wrapped.add(cls)
                registry.on_removal(setattr, cls, "execute", cls.execute)
                cls.execute = _wrapped(cls.execute, stand_ins)

    wrap_exporters()
    registry.append(bpy.app.handlers.load_post, wrap_exporters)
    registry.append(bpy.app.handlers.depsgraph_update_post, wrap_exporters)

    operators = bpy.ops.wm
    operators.obj_export = ObjExport(operators.obj_export)
    registry.attribute(bpy.ops, "wm", operators)


def settings_of(properties: Any) -> dict[str, Any]:
    return {each.identifier: getattr(properties, each.identifier) for each in properties.bl_rna.properties}


def _wrapped(execute: Callable[..., set[str]], stand_ins: Callable[[Settings], StandIns]) -> Callable[..., set[str]]:
    @wraps(execute)
    def wrapper(self: Operator, context: Context) -> set[str]:
        try:
            with stand_ins(settings_of(self.properties)) as notes:
                for note in notes:
                    self.report({"WARNING"}, note)
                return execute(self, context)
        except UnshadeError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    return wrapper


class ObjExport:
    """What a script gets for `bpy.ops.wm.obj_export`, which is written in C++ and has no `execute` to wrap."""

    def __init__(self, operator: Any) -> None:
        self._operator = operator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._operator, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not keywords.get("filepath") or any(str(each).startswith("INVOKE") for each in arguments):
            return self._operator(*arguments, **keywords)  # it opens the file browser, where `obj_dialog` takes over
        try:
            with formats.obj(keywords) as notes:
                for note in notes:
                    print(f"Warning: {note}")
                return self._operator(*arguments, **keywords)
        except UnshadeError as error:
            raise RuntimeError(f"Error: {error}") from error
