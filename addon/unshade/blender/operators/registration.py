"""The operators that run the worker, with their menu entries and sub-panels."""

import bpy

from ..client import previews
from ..client.worker_process import WORKER
from ..registry import Registry
from ..sidebar import sub_panels
from . import delight, fix, importer, modal, panels, reshape, scan


def register(registry: Registry) -> None:
    registry.classes(delight.Delight, delight.DelightSelected, importer.ImportPhoto, importer.DropPhoto)
    registry.classes(reshape.Reshape, reshape.SetCorners, fix.FixSpot)
    registry.classes(panels.ResolutionMenu, *sub_panels(panels.PhotoSection))
    scan.register(registry)
    registry.append(bpy.types.TOPBAR_MT_file_import, importer.draw_menu_entry)
    handlers = bpy.app.handlers
    for moment in (handlers.save_pre, handlers.load_post, handlers.undo_post, handlers.redo_post):
        registry.append(moment, previews.withdraw)
    registry.on_removal(_stop_work)


def _stop_work() -> None:
    if operator := modal.SteppingOperator.running:
        operator.cancel(bpy.context)
    WORKER.stop()
