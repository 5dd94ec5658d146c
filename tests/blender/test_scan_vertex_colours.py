"""De-lighting scans that have vertex colours."""

import bpy
import numpy as np
from unshade.blender.scans import attributes

from tests.support.scan_objects import colours, vertex_coloured
from tests.support.scans import Ball, error_left

BALL = Ball(steps=16)


def test_the_albedo_is_a_new_attribute_that_the_controls_blend():
    item = vertex_coloured(BALL)
    mesh, record, original = item.data, item.data.unshade, colours(item)
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    albedo = colours(item)
    assert mesh.color_attributes.keys() == ["Col", "Col_albedo"]
    assert (colours(item, "Col") == original).all()
    assert error_left(albedo, original, BALL.albedo(BALL.points)) < 0.25

    record.show_photo = True
    assert (colours(item) == original).all()
    record.show_photo, record.strength = False, 0.5
    np.testing.assert_allclose(colours(item), np.sqrt(original * albedo), rtol=1e-4)

    record.strength = 1
    assert bpy.ops.unshade.paint_vertex_mask() == {"FINISHED"}
    is_white = BALL.points[:, 2:] > 0
    attributes.store(mesh, record.mask, np.broadcast_to(is_white, (len(is_white), 4)))
    mesh.update()
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()
    np.testing.assert_allclose(colours(item), np.where(is_white, albedo, original), rtol=1e-4)
    assert mesh.color_attributes.active_color_name == "Col_albedo"
    assert bpy.ops.unshade.remove_vertex_mask() == {"FINISHED"}
    np.testing.assert_allclose(colours(item), albedo, rtol=1e-4)


def test_a_material_shows_the_albedo_and_paint_on_it_survives_another_run():
    item = vertex_coloured(BALL, "CORNER", "FLOAT_COLOR")
    item.data.materials.append(material := bpy.data.materials.new("Scan"))
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    node, base = tree.nodes.new("ShaderNodeAttribute"), tree.nodes["Principled BSDF"].inputs["Base Color"]
    node.attribute_name = "Col"
    tree.links.new(node.outputs["Color"], base)
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    assert (base.links[0].from_node.type, base.links[0].from_node.layer_name) == ("VERTEX_COLOR", "")

    item.data.color_attributes["Col_albedo"].data[0].color = (1, 0, 0, 1)
    painted = colours(item)
    assert bpy.ops.unshade.delight_scan() == {"FINISHED"}
    np.testing.assert_allclose(colours(item), painted, rtol=1e-4)
