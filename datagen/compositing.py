"""From Cycles' passes to a frame's layers. The compositor names them, so files are alike in every Blender."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import blender_images
from .mesh import Array
from .shaders import LABELS
from .shot import Shot

IS_5 = bpy.app.version >= (5, 0)
GRAZING = 0.05  # below this shading, a surface gets too little sun for its shadow to be measured


class Compositor:
    def __init__(self, scene: Any, with_passes: bool = True) -> None:
        if IS_5:
            self.tree = scene.compositing_node_group = bpy.data.node_groups.new("frame", "CompositorNodeTree")
        else:
            scene.use_nodes = True
            self.tree = scene.node_tree
            self.tree.nodes.clear()
        self.passes = {}
        for layer in scene.view_layers if with_passes else ():
            source = self.tree.nodes.new("CompositorNodeRLayers")
            source.layer = layer.name
            self.passes[layer.name] = source.outputs

    def picture(self, pixels: Array) -> Any:
        """A layer from linear RGB, bottom row first."""
        node = self.tree.nodes.new("CompositorNodeImage")
        node.image = blender_images.texture(np.dstack([pixels, np.ones(pixels.shape[:2])]))
        return node.outputs["Image"]

    def labels(self, layer: str) -> dict[str, Any]:
        return {name: self.passes[layer][name] for name in LABELS} | {"depth": self.passes[layer]["Depth"]}

    def lights(self, shot: Shot) -> dict[str, Any]:
        layers = {name: passes["Image"] for name, passes in self.passes.items()}
        share = np.broadcast_to(shot.sun_share, 3)
        sun = self._colours("MULTIPLY", layers["sun0"], (*share, 1))
        sky = self._colours("MULTIPLY", layers["sky"], (*(1 - share), 1))
        return layers | {"image": self._colours("ADD", sky, sun)}

    def scene_labels(self, shot: Shot) -> dict[str, Any]:
        """A shadow is the direct light that a surface faces but does not get, so it needs no second render."""
        layers = {"sky_mask": self._numbers("SUBTRACT", 1, self.passes["sky"]["solid"])}
        for number in range(len(shot.suns)):
            passes = self.passes[f"sun{number}"]
            # Cycles weights a pixel's direct light by the albedo of each sample, so the light faced is weighted alike.
            faced = self._colours("DIVIDE", passes[f"facing{number}"], passes["albedo"])
            shading = layers[f"shading{number}"] = self._numbers("MAXIMUM", faced, 0)
            lost = self._numbers("SUBTRACT", shading, passes["Diffuse Direct" if IS_5 else "DiffDir"])
            shadow = self._numbers("DIVIDE", lost, self._numbers("MAXIMUM", shading, GRAZING))
            shadow.node.use_clamp = True
            layers[f"shadow{number}"] = shadow
        return layers

    def write(self, layers: dict[str, Any], folder: Path) -> None:
        """Have the next render write one EXR into the folder."""
        output = self.tree.nodes.new("CompositorNodeOutputFile")
        # From 4.5 on, braces in a path are a template.
        place = str(folder).replace("{", "{{").replace("}", "}}") if bpy.app.version >= (4, 5) else str(folder)
        if IS_5:
            output.directory, output.format.media_type = place, "MULTI_LAYER_IMAGE"
        else:
            output.base_path = f"{place}/frame"
        output.format.file_format = "OPEN_EXR_MULTILAYER"
        output.format.color_depth, output.format.exr_codec = "16", "ZIP"
        if not IS_5:
            output.layer_slots.clear()
        for name, socket in layers.items():
            if IS_5:
                output.file_output_items.new("FLOAT" if socket.type == "VALUE" else "RGBA", name)
            else:
                output.layer_slots.new(name)
            self.tree.links.new(socket, output.inputs[name])

    def _colours(self, operation: str, a: Any, b: Any) -> Any:
        node = self._node("MixRGB", 1, a, b)
        node.blend_type = operation
        return node.outputs[0]

    def _numbers(self, operation: str, a: Any, b: Any) -> Any:
        node = self._node("Math", a, b)
        node.operation = operation
        return node.outputs[0]

    def _node(self, kind: str, *inputs: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}" if IS_5 else f"CompositorNode{kind}")
        for source, socket in zip(inputs, node.inputs, strict=False):
            if isinstance(source, bpy.types.NodeSocket):
                self.tree.links.new(source, socket)
            else:
                socket.default_value = source
        return node
