"""File > Import, and dropping a photo on the viewport or the Shader Editor."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from dataclasses import asdict
from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, FileHandler, Image, Material, Menu, Object

from ...errors import UnshadeError
from ..client.delighting import Result, delight
from ..client.job import Job
from ..uids import find, remove_image
from ..worker.protocol import Outcome
from .delight import WithSettings, wire
from .modal import SteppingOperator, Steps, draw_options

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".tga", ".bmp", ".exr", ".hdr")
PLANE_SIZE = 2.0  # the longer side, as long as that of Blender's own plane
ROUGHNESS = 0.9  # most of what lies outdoors is matt, and the default sheen washes the albedo out
SUBDIVISIONS = (7, 9)  # in the viewport and in renders: 128 and 512 faces along a side
CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))
UPRIGHT = {1: "0123", 2: "1032", 3: "2301", 4: "3210", 5: "2103", 6: "1230", 7: "0321", 8: "3012"}
"""For each EXIF orientation, which corner of the stored picture belongs at each corner of the plane."""


class ImportPhoto(WithSettings):
    """Make a de-lit material from a photo, for the selected objects or on a new plane"""

    bl_idname = "unshade.import_photo"
    bl_label = "Import and De-light"

    filepath: StringProperty(name="Photo", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})

    _is_browsing = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Unshade is at work" if SteppingOperator.running else "Switch to Object Mode")
        return context.mode == "OBJECT" and not SteppingOperator.running

    def draw(self, context: Context) -> None:
        draw_options(self.layout, context)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        if self.filepath:
            return self.start(context)
        self._is_browsing = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        if not self._is_browsing:
            return super().execute(context)
        if not self.filepath:
            return {"CANCELLED"}
        # The file browser's operator ends here. A second one does the work, and owns the undo step.
        try:
            bpy.ops.unshade.import_photo("INVOKE_DEFAULT", True, filepath=self.filepath, **asdict(self.settings()))
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
        return {"CANCELLED"}

    def steps(self, job: Job) -> Steps:
        path = Path(bpy.path.abspath(self.filepath))
        if not path.is_file():
            raise UnshadeError(f"{path} is not a file; choose a photo")
        if path.suffix.lower() not in SUFFIXES:
            raise UnshadeError(f"{path} is not a photo that Blender can show; convert it to JPEG, PNG or TIFF")
        selected = [item.session_uid for item in bpy.context.view_layer.objects.selected]
        photo_uid = bpy.data.images.load(str(path)).session_uid
        try:
            for result in (yield from delight(job, [photo_uid], self.settings())):
                result.keep()
                _make_relative(result.photo)
                _new_material(path.stem, result, selected)
                preview_materials(bpy.context)
                photo_uid = 0
                return "De-lit 1 photo"
            return ""
        finally:
            remove_image(photo_uid)


class DropPhoto(FileHandler):
    bl_idname: ClassVar[str] = "UNSHADE_FH_photo"
    bl_label = "De-lit Material"
    bl_import_operator = ImportPhoto.bl_idname
    bl_file_extensions = ";".join(SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        space = context.space_data
        return bool(space) and (space.type == "VIEW_3D" or getattr(space, "tree_type", "") == "ShaderNodeTree")


def draw_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ImportPhoto.bl_idname, text="Photo as De-lit Material (Unshade)")


def preview_materials(context: Context) -> None:
    """Solid shading, which a new user starts in, shows no texture."""
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D" and area.spaces.active.shading.type in ("SOLID", "WIREFRAME"):
            area.spaces.active.shading.type = "MATERIAL"


def _make_relative(photo: Image) -> None:
    same_drive = Path(photo.filepath).anchor == Path(bpy.data.filepath).anchor  # never so in an unsaved file
    if same_drive and bpy.context.preferences.filepaths.use_relative_paths:
        photo.filepath_raw = bpy.path.relpath(photo.filepath)


def _new_material(name: str, result: Result, object_uids: list[int]) -> None:
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = ROUGHNESS
    photo = tree.nodes.new("ShaderNodeTexImage")
    photo.image = result.photo
    photo.location = (shader.location.x - photo.width - 80, shader.location.y)
    tree.links.new(photo.outputs["Color"], shader.inputs["Base Color"])
    if result.outcome.has_alpha:
        tree.links.new(photo.outputs["Alpha"], shader.inputs["Alpha"])
    plane = _assign(material, object_uids, result.outcome)
    wire(photo, result)  # last, because the displacement's scale is measured on the object
    if plane and "height" in result.images:
        _displace(plane, result.outcome)


def _assign(material: Material, object_uids: list[int], outcome: Outcome) -> Object | None:
    """Returns the new plane, if one was needed."""
    objects = [item for uid in object_uids if (item := find(bpy.data.objects, uid))]
    surfaces = [item for item in objects if item.type in ("MESH", "CURVE", "SURFACE", "FONT", "META")]
    editable = [item for item in surfaces if not item.library and not item.data.library]
    plane = None if editable else _new_plane(material.name, outcome)
    for item in [plane] if plane else editable:
        replaced, item.active_material = item.active_material, material
        if replaced and not replaced.users and not replaced.library:
            replaced.use_fake_user = True  # or Blender would drop it on saving
    return plane


def _displace(plane: Object, outcome: Outcome) -> None:
    for loop in plane.data.uv_layers[0].data:  # half a pixel in, or the rim would take the opposite edge's height
        loop.uv = abs(loop.uv.x - 0.5 / outcome.width), abs(loop.uv.y - 0.5 / outcome.height)
    plane.data.shade_smooth()  # a flat face would take the displaced slope, and the normal map's on top of that
    modifier = plane.modifiers.new("Subdivision", "SUBSURF")
    modifier.subdivision_type = "SIMPLE"
    modifier.levels, modifier.render_levels = SUBDIVISIONS
    plane.active_material.displacement_method = "BOTH"


def _new_plane(name: str, outcome: Outcome) -> Object:
    """Blender ignores EXIF orientation, so the plane's UVs turn the photo upright."""
    width, height = (outcome.height, outcome.width) if outcome.orientation > 4 else (outcome.width, outcome.height)
    scale = PLANE_SIZE / max(width, height)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([((x - 0.5) * width * scale, (y - 0.5) * height * scale, 0) for x, y in CORNERS], [], [range(4)])
    for loop, corner in zip(mesh.uv_layers.new().data, UPRIGHT[outcome.orientation], strict=True):
        loop.uv = CORNERS[int(corner)]
    context = bpy.context
    plane = bpy.data.objects.new(name, mesh)
    plane.location = context.scene.cursor.location
    context.collection.objects.link(plane)
    if context.mode == "OBJECT":  # the user may have gone on to edit something else
        for item in list(context.view_layer.objects.selected):
            item.select_set(False)
        plane.select_set(True)
        context.view_layer.objects.active = plane
    return plane
