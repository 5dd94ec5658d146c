"""Blender's own exporters write what the viewport shows. Each test exports, imports again and has Cycles compare."""

import bpy
import pytest
import unshade
from unshade.imaging.colour import to_srgb

from tests.support import studio
from tests.support.studio import WIDTH, assert_matches, feeding, load, picture, pixels, record, save, shader

OPERATORS = {
    ".glb": ("export_scene.gltf", "import_scene.gltf"),
    ".obj": ("wm.obj_export", "wm.obj_import"),
    ".fbx": ("export_scene.fbx", "import_scene.fbx"),
}
each_format = pytest.mark.parametrize("suffix", OPERATORS)


@pytest.fixture
def original(tmp_path):
    node = studio.textured_plane(load(save(tmp_path / "wall.png")))
    node.interpolation = "Closest"
    (tmp_path / "out").mkdir()
    return node


def run(operator, path, **settings):
    module, name = operator.split(".")
    assert getattr(getattr(bpy.ops, module), name)(filepath=str(path), **settings) == {"FINISHED"}


def export(path, **settings):
    run(OPERATORS[path.suffix][0], path, **settings)


def reimport(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    run(OPERATORS[path.suffix][1], path)
    bpy.context.view_layer.objects.active = bpy.data.objects[0]
    for node in studio.tree().nodes:
        if node.type == "TEX_IMAGE":
            node.interpolation = "Closest"
            if node.outputs["Color"].links[0].to_socket.name == "Roughness":  # the OBJ importer takes it for sRGB
                node.image.colorspace_settings.is_data = True


def state():
    links = sorted(
        (link.from_socket.path_from_id(), link.to_socket.path_from_id(), link.is_muted) for link in studio.tree().links
    )
    images = [(node.image.name, node.image.is_dirty) for node in studio.tree().nodes if getattr(node, "image", None)]
    return studio.inventory(), links, images


def round_trip(path, sockets=("Base Color",), **settings):
    shown, before = [studio.bake(socket=socket) for socket in sockets], state()
    shader().inputs["Emission Strength"].default_value = 0
    export(path, **settings)
    assert state() == before
    reimport(path)
    for socket, expected in zip(sockets, shown, strict=True):
        assert_matches(to_srgb(studio.bake(socket=socket)), to_srgb(expected))


@each_format
@pytest.mark.parametrize("adjusted", [False, True])
def test_colour_roughness_and_normal_arrive(original, tmp_path, suffix, adjusted):
    bpy.ops.unshade.delight()
    normal = pixels(bpy.data.images["wall_normal"])
    if adjusted:
        studio.mask_left_half()
        controls = record()
        controls.strength, controls.brightness, controls.depth = 1.3, 0.8, 0.5
        controls.roughness_min, controls.roughness_max = 0.2, 0.4
    round_trip(tmp_path / "out" / f"model{suffix}", ("Base Color", "Roughness"))
    assert feeding("Normal").inputs["Strength"].default_value == (0.5 if adjusted else 1)
    assert_matches(pixels(feeding("Normal").inputs["Color"].links[0].from_node.image), normal)


@each_format
def test_show_original_exports_the_photo_without_the_maps(original, tmp_path, suffix):
    bpy.ops.unshade.delight()
    record().show_photo = True
    round_trip(tmp_path / "out" / f"model{suffix}")
    assert_matches(pixels(feeding().image)[..., :3], picture())
    assert not shader().inputs["Roughness"].is_linked and len(bpy.data.images) == 1


@each_format
def test_the_scene_models_layers_arrive(original, tmp_path, suffix):
    bpy.ops.unshade.delight(model="scene")
    layers = feeding().inputs
    layers["Shadow Strength"].default_value, layers["Light Color"].default_value = 0.7, (1, 0.6, 0.4, 1)
    round_trip(tmp_path / "out" / f"model{suffix}")


def test_gltf_gets_the_occlusion_and_the_size(original, tmp_path):
    bpy.ops.unshade.delight()
    record().size = 0.5
    occlusion, scale = pixels(bpy.data.images["wall_ao"])[..., 0], studio.tree().nodes["Mapping"].inputs["Scale"]
    scale = scale.default_value[:2]
    export(tmp_path / "model.glb")
    reimport(tmp_path / "model.glb")
    output = next(node for node in studio.tree().nodes if "Occlusion" in node.inputs)
    texture = output.inputs["Occlusion"].links[0].from_node.inputs[0].links[0].from_node
    assert occlusion.min() < 0.99
    assert_matches(pixels(texture.image)[..., 0], occlusion)
    assert feeding().inputs["Vector"].links[0].from_node.inputs["Scale"].default_value[:2] == pytest.approx(scale)


@pytest.mark.parametrize("kind", ["leaf.png", "leaf.exr"])
def test_soft_alpha_keeps_its_colour(tmp_path, kind):
    node = studio.textured_plane(load(save(tmp_path / kind, studio.with_alpha(picture() * 0.6))))
    node.interpolation = "Closest"
    studio.tree().links.new(node.outputs["Alpha"], shader().inputs["Alpha"])
    bpy.ops.unshade.delight(whole_material=False)
    record().strength = 0.5
    shown = studio.bake()
    export(tmp_path / "model.obj")
    image = load(next(tmp_path.glob("model_leaf_albedo.*")))
    record().strength = 1
    feeding().image = image
    assert_matches(to_srgb(studio.bake())[:, WIDTH // 5 :], to_srgb(shown)[:, WIDTH // 5 :])
    assert_matches(pixels(image)[..., 3], studio.with_alpha(picture())[..., 3])


def test_an_embedding_fbx_needs_no_other_file(original, tmp_path):
    bpy.ops.unshade.delight()
    record().strength = 0.5
    round_trip(tmp_path / "out" / "model.fbx", path_mode="COPY", embed_textures=True)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["model.fbx"]


@pytest.mark.parametrize("path_mode", ["AUTO", "COPY"])
def test_an_export_replaces_its_own_textures_and_no_file_of_the_users(original, tmp_path, path_mode):
    bpy.ops.unshade.delight(whole_material=False)
    model, texture = tmp_path / "out" / "model.obj", tmp_path / "out" / "model_wall_albedo.png"
    for strength in (0.2, 0.6):
        record().strength = strength
        export(model, path_mode=path_mode)
    assert list(model.parent.glob("*.png")) == [texture]
    retouched = save(texture, picture(2)).read_bytes()
    round_trip(model, path_mode=path_mode)
    assert texture.read_bytes() == retouched


def test_only_what_is_exported_gets_textures(original, tmp_path):
    bpy.ops.unshade.delight(whole_material=False)
    bpy.ops.mesh.primitive_cube_add()
    export(tmp_path / "out" / "cube.obj", export_selected_objects=True)
    assert not list((tmp_path / "out").glob("*.png"))


@each_format
def test_a_missing_photo_stops_the_export_and_changes_nothing(original, tmp_path, suffix):
    bpy.ops.unshade.delight()
    record().strength = 0.5
    (tmp_path / "wall.png").unlink()
    before = state()
    with pytest.raises(RuntimeError, match=r"wall\.png is missing"):
        export(tmp_path / "out" / f"model{suffix}")
    assert state() == before


def test_udim_tiles_arrive(tmp_path):
    for number in (1001, 1002):
        save(tmp_path / f"wall.{number}.png", picture(number - 1001))
    bpy.ops.image.open(filepath=str(tmp_path / "wall.1001.png"))
    studio.delit(bpy.data.images[0], whole_material=False)
    record().strength = 0
    export(tmp_path / "model.obj")
    assert "model_wall_albedo.<UDIM>.png" in (tmp_path / "model.mtl").read_text()
    assert_matches(pixels(load(tmp_path / "model_wall_albedo.1002.png"))[..., :3], picture(1))


def test_undo_goes_past_an_export(original, tmp_path):
    before = studio.inventory()
    bpy.ops.ed.undo_push(message="Start")
    bpy.ops.unshade.delight("EXEC_DEFAULT", True)
    export(tmp_path / "out" / "model.obj")
    bpy.ops.ed.undo()
    assert studio.inventory() == before


def test_the_exporters_are_as_they_were_without_the_addon(original, tmp_path):
    bpy.ops.unshade.delight()
    albedo, record().strength = pixels(feeding().image), 0.9
    unshade.unregister()
    try:
        for suffix in OPERATORS:
            export(tmp_path / "out" / f"model{suffix}")
    finally:
        unshade.register()
    assert not list((tmp_path / "out").glob("*.png"))
    reimport(tmp_path / "out" / "model.glb")
    assert_matches(pixels(feeding().image), albedo)


def test_a_linked_and_instanced_object_is_exported_as_it_is_shown(original, tmp_path):
    original.image.pack()
    bpy.ops.unshade.delight(whole_material=False)
    record().strength = 0
    bpy.data.collections.new("Kit").objects.link(bpy.context.object)
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {bpy.data.collections["Kit"]})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    bpy.ops.object.collection_instance_add(collection="Kit")
    export(tmp_path / "out" / "model.obj", export_selected_objects=True)
    reimport(tmp_path / "out" / "model.obj")
    assert_matches(pixels(feeding().image)[..., :3], picture())


@each_format
@pytest.mark.parametrize("kind", ["wall.exr", "wall.png"])
def test_linear_colour_keeps_its_brightness(tmp_path, kind, suffix):
    image = studio.pixel_plane(load(save(tmp_path / kind, picture() * 0.6))).image
    image.colorspace_settings.name = "Linear Rec.709"
    bpy.ops.unshade.delight(whole_material=False)
    round_trip(tmp_path / f"model{suffix}")
