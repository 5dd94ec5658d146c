"""The operators that run the worker, with their menu entries and sub-panels."""

from typing import ClassVar

import bpy
from bpy.types import Context

from ..client.worker_process import WORKER
from ..panel.sidebar import Section, sub_panels
from ..registry import Registry
from . import delight, importer, modal


class PhotoSection(Section):
    bl_label = "Photo"
    bl_order: ClassVar[int] = 10

    def draw(self, context: Context) -> None:
        modal.draw_options(self.layout, context)
        self.layout.operator(delight.DelightSelected.bl_idname, text="De-light All Selected")


def register(registry: Registry) -> None:
    registry.classes(delight.Delight, delight.DelightSelected, importer.ImportPhoto, importer.DropPhoto)
    registry.classes(*sub_panels(PhotoSection))
    registry.append(bpy.types.TOPBAR_MT_file_import, importer.draw_menu_entry)
    registry.on_removal(_stop_work)


def _stop_work() -> None:
    if operator := modal.SteppingOperator.running:
        operator.cancel(bpy.context)
    WORKER.stop()
