"""The whole material: roughness, normal and displacement."""

import bpy
import numpy as np
import pytest
import unshade
from unshade.maps import HEIGHT_RANGE

from tests.support import studio
from tests.support.studio import HEIGHT, WIDTH, feeding, load, picture, pixels, save, shader, tree

SIDE = 2 * (WIDTH / HEIGHT) ** 0.5  # the photo's longer side, were it not squeezed onto the 2 × 2 plane


@pytest.fixture
def original(tmp_path):
    return studio.pixel_plane(load(save(tmp_path / "wall.png")))


def displacement():
    return tree().nodes["Material Output"].inputs["Displacement"]


def scale():
    return displacement().links[0].from_node.inputs["Scale"].default_value / HEIGHT_RANGE


def map_by(photo, coordinates="UV", **values):
    source, mapping = (tree().nodes.new(kind) for kind in ("ShaderNodeTexCoord", "ShaderNodeMapping"))
    tree().links.new(source.outputs[coordinates], mapping.inputs["Vector"])
    tree().links.new(mapping.outputs[0], photo.inputs["Vector"])
    for name, value in values.items():
        mapping.inputs[name].default_value = value


def test_one_click_wires_the_maps_that_the_api_gives(original):
    bpy.ops.unshade.delight()
    expected = unshade.decompose(np.rint(picture() * 255).astype(np.uint8))
    textures = {
        "roughness": feeding("Roughness"),
        "normal": feeding("Normal").inputs["Color"].links[0].from_node,
        "height": displacement().links[0].from_node.inputs["Height"].links[0].from_node,
    }
    for role, node in textures.items():
        image, step = node.image, 1 / (65535 if role == "height" else 255)
        assert image.name == f"wall_{role}" and image.packed_file and image.colorspace_settings.is_data
        assert np.abs(pixels(image)[..., :3] - np.atleast_3d(expected[role])).max() < step
    assert tree().nodes.active == feeding() and feeding().image.name == "wall_albedo"
    assert bpy.context.object.active_material.displacement_method == "BUMP", "a user's mesh keeps its shape"


@pytest.mark.parametrize("from_panel", [False, True])
def test_the_albedo_alone(original, from_panel):
    bpy.context.scene.unshade.whole_material = not from_panel
    bpy.ops.unshade.delight() if from_panel else bpy.ops.unshade.delight(whole_material=False)
    assert len(tree().links) == 2 and sorted(bpy.data.images.keys()) == ["wall.png", "wall_albedo"]


@pytest.mark.parametrize(
    ("taken", "added"), [("Roughness", ["ao", "height", "normal"]), ("Normal", ["roughness"]), (None, ["roughness"])]
)
def test_the_users_own_maps_stay_and_get_no_second_relief(original, taken, added, capfd):
    own, socket = tree().nodes.new("ShaderNodeTexNoise"), shader().inputs[taken] if taken else displacement()
    tree().links.new(own.outputs["Color"], socket)
    bpy.ops.unshade.delight()
    assert socket.links[0].from_node == own
    assert sorted(image.unshade.role for image in bpy.data.images) == ["", "albedo", *added]
    assert f"kept your own {'roughness' if taken == 'Roughness' else 'relief'}" in capfd.readouterr().out


def test_comparing_and_removing_give_the_material_back(original):
    shader().inputs["Roughness"].default_value = 0.25
    bpy.ops.unshade.delight()
    sockets = shader().inputs["Roughness"], shader().inputs["Normal"], displacement()
    record = feeding().unshade
    for shown in (True, False):
        record.show_photo = shown
        assert [socket.links[0].is_muted for socket in sockets] == [shown] * 3
    bpy.ops.unshade.remove_maps()
    assert len(tree().nodes) == 4 and len(bpy.data.images) == 2
    assert not any(socket.is_linked for socket in sockets) and sockets[0].default_value == 0.25


@pytest.mark.parametrize("compared", [False, True])
def test_a_map_that_the_user_muted_stays_muted(original, compared):
    bpy.ops.unshade.delight()
    displacement().links[0].is_muted = True
    if compared:
        feeding().unshade.show_photo = True
    bpy.ops.unshade.delight()
    assert displacement().links[0].is_muted and not shader().inputs["Normal"].links[0].is_muted


def test_comparing_gives_each_link_back_as_it_was(original):
    bpy.ops.unshade.delight()
    record, roughness = feeding().unshade, feeding("Roughness").outputs["Color"]
    tree().links.new(roughness, shader().inputs["Metallic"]).is_muted = True
    for shown in (False, True, True, False, False):
        record.show_photo = shown
    assert [shader().inputs[name].links[0].is_muted for name in ("Metallic", "Roughness")] == [True, False]


@pytest.mark.parametrize("operation", ["POWER", "MULTIPLY"])
def test_a_mapping_scale_that_cannot_be_worked_out_still_gets_its_maps(original, operation):
    map_by(original)
    source, node, reroute = map(tree().nodes.new, ("ShaderNodeAttribute", "ShaderNodeMath", "NodeReroute"))
    node.operation = operation
    tree().links.new(source.outputs[2], node.inputs[0])
    tree().links.new(node.outputs[0], reroute.inputs[0])
    tree().links.new(reroute.outputs[0], tree().nodes["Mapping"].inputs["Scale"])
    bpy.ops.unshade.delight()
    assert shader().inputs["Normal"].is_linked and scale() == pytest.approx(SIDE)


def test_a_second_click_keeps_adjustments_and_paint(original):
    bpy.ops.unshade.delight()
    displacement().links[0].from_node.inputs["Scale"].default_value = HEIGHT_RANGE * 7
    tree().links.remove(shader().inputs["Normal"].links[0])
    studio.paint(feeding("Roughness").image, picture(1))
    nodes = studio.inventory()[1:]
    bpy.ops.unshade.delight()
    assert studio.inventory()[1:] == nodes and scale() == pytest.approx(7)
    assert feeding("Roughness").image.name == "wall_roughness" and "wall_roughness (painted)" in bpy.data.images


def test_a_second_click_keeps_a_maps_interpolation_and_an_image_of_the_users_own(original, tmp_path):
    bpy.ops.unshade.delight()
    height = displacement().links[0].from_node.inputs["Height"].links[0].from_node
    height.interpolation = "Cubic"
    feeding("Roughness").image = own = load(save(tmp_path / "own.png"))
    bpy.ops.unshade.delight()
    assert (height.interpolation, feeding("Roughness").image) == ("Cubic", own)


def test_another_photo_in_the_node_does_not_keep_the_first_ones_maps(original, tmp_path):
    bpy.ops.unshade.delight()
    original.image = load(save(tmp_path / "ground.png", picture(1)))
    bpy.ops.unshade.delight(whole_material=False)
    assert feeding().image.name == "ground_albedo" and len(tree().nodes) == 4


def test_removing_the_maps_takes_an_unplugged_normal_map_node_too(original):
    bpy.ops.unshade.delight()
    tree().links.remove(shader().inputs["Normal"].links[0])
    bpy.ops.unshade.remove_maps()
    assert len(tree().nodes) == 4


@pytest.mark.parametrize("combined", [False, True])
def test_the_displacement_follows_a_mapping_scale_that_a_node_sets(original, combined):
    map_by(original)
    source = tree().nodes.new("ShaderNodeValue").outputs[0]
    source.default_value = 4
    if combined:
        combine = tree().nodes.new("ShaderNodeCombineXYZ")
        tree().links.new(source, combine.inputs["X"])
        source, combine.inputs["Y"].default_value = combine.outputs[0], 4
    tree().links.new(source, tree().nodes["Mapping"].inputs["Scale"])
    bpy.ops.unshade.delight()
    assert scale() == pytest.approx(SIDE / 4)


@pytest.mark.parametrize(
    ("kind", "operation", "operand", "repeats"), [("Math", "DIVIDE", 1, 2), ("VectorMath", "SCALE", 3, 18)]
)
def test_the_displacement_follows_a_mapping_scale_that_is_worked_out(original, kind, operation, operand, repeats):
    map_by(original)
    value, node, reroute = map(tree().nodes.new, ("ShaderNodeValue", f"ShaderNode{kind}", "NodeReroute"))
    node.operation = operation
    value.outputs[0].default_value, node.inputs[operand].default_value = 6, 3
    tree().links.new(value.outputs[0], node.inputs[0])
    tree().links.new(node.outputs[0], reroute.inputs[0])
    tree().links.new(reroute.outputs[0], tree().nodes["Mapping"].inputs["Scale"])
    bpy.ops.unshade.delight()
    assert scale() == pytest.approx(SIDE / repeats)


@pytest.mark.parametrize("case", ["plain", "repeated", "scaled", "widened", "editing", "object"])
def test_the_displacement_has_the_size_of_the_photo_on_the_object(original, case):
    if case == "repeated":
        map_by(original, Scale=(4, 4, 1))
    if case == "object":
        map_by(original, "Object")
    bpy.context.object.scale = {"scaled": (3, 3, 3), "widened": (3, 3, 1)}.get(case, (1, 1, 1))
    if case == "editing":
        bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.unshade.delight()
    assert scale() == pytest.approx(SIDE * {"repeated": 1 / 4, "widened": 3, "object": 1 / 2}.get(case, 1))


@pytest.mark.parametrize("values", [{"Rotation": (0, 0, 1)}, {"Scale": (-1, 1, 1)}, {"coordinates": "Generated"}])
def test_a_photo_that_leaves_the_uvs_gets_bump_in_place_of_a_wrong_normal_map(original, values):
    map_by(original, **values)
    bpy.ops.unshade.delight()
    assert not shader().inputs["Normal"].is_linked and scale() == pytest.approx(SIDE)


def test_cycles_sees_a_slope_once_and_at_its_true_height(tmp_path):
    """The maps of a ramp that rises to the right and to the top of the picture, on an imported plane."""
    bpy.ops.unshade.import_photo(filepath=str(save(tmp_path / "wall.png")))
    plane, scene = bpy.context.object, bpy.context.scene
    plane.modifiers[0].render_levels = 4
    slope = HEIGHT_RANGE * np.array([0.6, 0.3])
    normal = np.append(-slope, 1) / np.linalg.norm([*slope, 1])
    y, x = (np.mgrid[HEIGHT:0:-1, :WIDTH] - np.reshape([HEIGHT + 1, WIDTH - 1], (2, 1, 1)) / 2) / WIDTH
    for role, values in {"height": np.dstack([0.5 + 0.6 * x + 0.3 * y] * 3), "normal": normal / 2 + 0.5}.items():
        image = bpy.data.images.new(role, WIDTH, HEIGHT, float_buffer=True, is_data=True)
        studio.paint(image, np.broadcast_to(values, (HEIGHT, WIDTH, 3)))
        bpy.data.images[f"wall_{role}"].user_remap(image)

    bpy.ops.object.camera_add(location=(0.5, 0.25, 5))
    scene.camera, bpy.context.view_layer.objects.active = bpy.context.object, plane
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.01
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(tmp_path / "seen.exr")
    emission, geometry = (tree().nodes.new(kind) for kind in ("ShaderNodeEmission", "ShaderNodeNewGeometry"))
    tree().links.new(emission.outputs[0], tree().nodes["Material Output"].inputs["Surface"])

    def seen(socket):
        tree().links.new(socket, emission.inputs["Color"])
        bpy.ops.render.render(write_still=True)
        return pixels(load(tmp_path / "seen.exr"))[..., :3].mean((0, 1))

    assert seen(geometry.outputs["Position"])[2] == pytest.approx(slope @ (0.5, 0.25), rel=0.03)
    assert seen(feeding("Normal").outputs[0]) == pytest.approx(normal, abs=0.003)
