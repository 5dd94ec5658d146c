"""The add-on's preferences, which belong to the computer and so are not saved in a .blend file."""

# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ..pipeline.devices import DEVICES

ADDON = __name__.removesuffix(".blender.preferences")
LABELS = {
    "cpu": "CPU",
    "cuda": "CUDA",
    "directml": "DirectML",
    "coreml": "Core ML",
}  # saved by position: add at the end
CHOICES = [("auto", "Automatic", "The fastest device that Unshade has been tested on, and the CPU if that fails")] + [
    (name, label if DEVICES[name].is_tested else f"{label} (untested)", f"Runs with {DEVICES[name].package}")
    for name, label in LABELS.items()
]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    device: EnumProperty(name="Device", description="What runs the networks", items=CHOICES)
    runtime_folder: StringProperty(
        name="GPU Runtime",
        description="A folder with onnxruntime-gpu or onnxruntime-directml, to use in place of the bundled one",
        subtype="DIR_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "device")
        row = self.layout.row()
        row.active = self.device != "cpu"
        row.prop(self, "runtime_folder")


def device() -> str:
    """A value for `Options.device`."""
    return str(_chosen("device", "auto"))


def runtime_folder() -> str:
    """Empty if the bundled ONNX Runtime is to be used."""
    folder = _chosen("runtime_folder", "")
    return str(bpy.path.abspath(folder)) if folder and device() != "cpu" else ""


def _chosen(name: str, default: str) -> Any:
    """A package that was installed with pip and registered by a script has no entry among the add-ons."""
    entry = bpy.context.preferences.addons.get(ADDON)
    return getattr(entry.preferences, name) if entry and entry.preferences else default
