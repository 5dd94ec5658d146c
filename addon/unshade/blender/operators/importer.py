"""File > Import, and dropping photos on the viewport, the Shader Editor or the Asset Browser."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import bpy
import numpy as np
from bpy.props import CollectionProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Image, Material, Menu, OperatorFileListElement, UILayout

from ...errors import UnshadeError
from ...io.suffixes import PHOTO_SUFFIXES
from ...models import MODELS
from ..client import previews
from ..client.delighting import Result, delight
from ..client.job import Job
from ..client.results import drop_unused
from ..client.sources import absolute
from ..client.worker_process import WORKER
from ..nodes import wiring
from ..uids import remove_image
from ..worker.protocol import Outcome
from . import editors, placement
from .modal import SteppingOperator, Steps
from .remaking import WithRecipe

SUFFIXES = sorted(PHOTO_SUFFIXES)


class ImportPhoto(WithRecipe):
    """Make a de-lit material from a photo, for the selected objects or on a new plane.
    Several photos, or a folder, become materials that are marked as assets"""

    bl_idname = "unshade.import_photo"
    bl_label = "Import and De-light"

    filepath: StringProperty(name="Photo", subtype="FILE_PATH", options={"SKIP_SAVE"})
    directory: StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"})
    files: CollectionProperty(type=OperatorFileListElement, options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})

    _is_browsing = False

    @classmethod
    def require(cls, context: Context) -> None:
        if context.mode != "OBJECT":
            raise UnshadeError("Switch to Object Mode")

    def draw(self, context: Context) -> None:
        draw_options(self.layout, context)
        self.layout.prop(self, "auto_corners")

    def invoke(self, context: Context, _event: Event) -> set[str]:
        if self.filepath or self.directory:
            return self.start(context)
        self._is_browsing = True
        WORKER.warm_up(self.recipe().model)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        if not self._is_browsing:
            return super().execute(context)
        if not self.filepath and not self.directory:
            return {"CANCELLED"}
        given = {name: value for name, value in self.as_keywords().items() if self.properties.is_property_set(name)}
        self.start_another(**given | {"files": [{"name": file.name} for file in self.files]})
        return {"CANCELLED"}

    def steps(self, job: Job) -> Steps:
        if not (self.filepath or self.directory):  # it would be the current folder
            raise UnshadeError("there is no photo to import; give a filepath or a directory")
        chosen = [absolute(self.directory) / file.name for file in self.files if file.name and self.directory]
        chosen = chosen or [absolute(self.filepath or self.directory)]
        area = bpy.context.area
        as_assets = len(chosen) > 1 or chosen[0].is_dir() or bool(area and area.ui_type == "ASSETS")
        selected = [item.session_uid for item in bpy.context.view_layer.objects.selected]
        paths, unused = {}, {}
        for path in (yield from job.call("blender.worker.folders:photos", paths=chosen)) if as_assets else chosen:
            try:
                uid = _open(Path(path)).session_uid
            except UnshadeError as error:
                job.failures.append(str(error))
            else:
                paths[uid], unused[uid] = Path(path), job.cleanup.enter_context(ExitStack())
                unused[uid].callback(remove_image, uid)

        solid_views = [] if as_assets or not paths else editors.preview_materials()
        job.cleanup.callback(editors.restore_shading, solid_views)
        if job.is_watched and area and not as_assets:
            editors.open_sidebar(area)
        recipes = dict.fromkeys(paths, replace(self.recipe(), upright=True))
        made = yield from delight(job, recipes, None if as_assets else partial(_show_preview, selected), as_assets)
        for result in made:
            result.keep()
            solid_views.clear()
            unused[result.photo_uid].pop_all()
            _new_material(paths[result.photo_uid].stem, result, None if as_assets else selected)
        if made and as_assets:
            return f"Made {len(made)} material{'s' if len(made) > 1 else ''}; find them in the Asset Browser"
        return "De-lit 1 photo" if made else ""


class DropPhoto(FileHandler):
    bl_idname: ClassVar[str] = "UNSHADE_FH_photo"
    bl_label = "De-lit Material"
    bl_import_operator = ImportPhoto.bl_idname
    bl_file_extensions = ";".join(SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        is_welcome = bool(context.area) and context.area.ui_type in ("VIEW_3D", "ShaderNodeTree", "ASSETS")
        if is_welcome and not SteppingOperator.running:
            WORKER.warm_up(context.scene.unshade.model)
        return is_welcome


def draw_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ImportPhoto.bl_idname, text="Photo as De-lit Material (Unshade)")


def draw_options(layout: UILayout, context: Context, with_shape: bool = True) -> None:
    """The scene's, for the next photo."""
    options = context.scene.unshade
    layout.row().prop(options, "model", expand=True)
    column = layout.column()
    if "normal" in MODELS[options.model].maps:
        column.prop(options, "whole_material")
    column.prop(options, "tileable")
    if with_shape:
        column.prop(options, "seamless")
        column.prop(options, "square")
        column.prop(options, "size_preset")
        column.prop(options, "detail")


def _open(path: Path) -> Image:
    """Blender decodes nothing yet, so this also serves for a photo that only the worker can read."""
    if not path.is_file():
        raise UnshadeError(f"{path} is not a file; choose a photo")
    try:
        photo = bpy.data.images.load(str(path))
    except RuntimeError as error:
        raise UnshadeError(f"{path} cannot be read; check its permissions") from error
    same_drive = path.anchor == Path(bpy.data.filepath).anchor  # never so in an unsaved file
    if same_drive and bpy.context.preferences.filepaths.use_relative_paths:
        photo.filepath_raw = bpy.path.relpath(photo.filepath)
    return photo


def _show_preview(selected: list[int], _photo: Image, coarse: Outcome, load: Callable[[str], Image]) -> None:
    albedo = load("albedo")
    if not (objects := placement.surfaces(selected)):
        objects = [placement.new_plane("Unshade Preview", coarse.aspect)]
        objects[0][previews.STAND_IN] = True
    for item in objects:
        previews.cover_material(item, albedo, coarse.has_alpha)


def _new_material(name: str, result: Result, selected: list[int] | None) -> None:
    """Without a selection, not even an empty one, the material becomes an asset."""
    outcome, images, plane = result.outcome, result.images, None
    material, node = wiring.new_material(name, result.photo, outcome.has_alpha)
    if selected is not None:
        if not (objects := placement.surfaces(selected)):
            objects = [plane := placement.new_plane(name, outcome.aspect)]
            placement.select_alone(plane)
        for item in objects:
            placement.assign(material, item)
    wiring.wire(node, images)  # after that, because the displacement's scale is measured on the object
    if plane and "height" in images:
        placement.displace(plane, outcome)
    drop_unused(result.photo)
    if selected is None:
        _mark_as_asset(material, np.load(outcome.thumbnail))


def _mark_as_asset(material: Material, thumbnail: np.ndarray) -> None:
    material.asset_mark()
    preview = material.preview_ensure()
    preview.image_size = thumbnail.shape[1::-1]
    preview.image_pixels_float.foreach_set(thumbnail.ravel())
