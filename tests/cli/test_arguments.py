import numpy as np
import OpenEXR
import pytest
from unshade import decompose
from unshade.cli import paths

from tests.support.pictures import linear, load, save, sunlit, unit

PHOTO = sunlit(96, 128)


@pytest.fixture
def wall(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "wall.png", PHOTO)


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_preset_packs_the_maps_that_the_api_gives(run, wall, tmp_path):
    run(save(tmp_path / "a.tif", PHOTO * np.uint16(257)), "-o", "out", "--preset", "unreal", "--metallic", 1)
    assert names(tmp_path / "out") == {f"T_a_{suffix}.png" for suffix in ("BC", "N", "ORM", "H")}
    colour, normal, orm = (load(tmp_path / f"out/T_a_{suffix}.png") for suffix in ("BC", "N", "ORM"))
    maps = decompose(PHOTO * np.uint16(257), maps=["albedo", "normal", "roughness", "ao"])
    assert colour.dtype == np.uint8 and np.abs(unit(colour) - unit(maps["albedo"])).max() < 0.005
    assert np.abs(unit(normal)[..., 1] + maps["normal"][..., 1] - 1).max() < 0.003
    assert np.abs(unit(orm) - np.dstack([maps["ao"], maps["roughness"], maps["ao"] * 0 + 1])).max() < 0.003


def test_maps_add_to_a_preset_and_its_files_are_no_photos(run, wall, tmp_path):
    run(".", "--preset", "gltf", "--maps", "albedo,height,photo")
    kinds = ("baseColor", "normal", "occlusionRoughnessMetallic", "height", "photo")
    assert names(tmp_path) == {"wall.png", *(f"wall_{kind}.png" for kind in kinds)}
    assert np.array_equal(load(tmp_path / "wall_photo.png"), PHOTO)
    assert run(".", "--preset", "gltf")[-1] == "0 de-lit, 1 up to date, 0 failed"
    assert run(".", "--preset", "gltf", "--metallic", 0.5)[-1].startswith("1 de-lit")


def test_a_fix_reaches_the_pipeline_and_is_no_photo(run, wall, tmp_path):
    fix = np.zeros((96, 128), np.uint8)
    fix[30:60, 40:80] = 255
    stained = PHOTO // 2 + 60
    stained[36:54, 46:74] //= np.array([2, 2, 1], np.uint8)
    run(save(wall, stained))
    before = load(tmp_path / "wall_albedo.png")
    assert run(".", "--fix", save(tmp_path / "fix.png", fix))[-1] == "1 de-lit, 0 up to date, 0 failed"
    after = load(tmp_path / "wall_albedo.png")
    assert np.array_equal(after, decompose(stained, maps="albedo", fix=fix)["albedo"]) and (after != before).any()
    assert "the fix" in run(wall, "--fix", save(tmp_path / "fix.png", fix.T), status=1)[0]


@pytest.mark.parametrize("corners", ["-30,0,100,0,100,90,0,90", "0,0,100,90,100,0,0,90"])
def test_bad_corners_get_one_line_that_names_the_photo(run, wall, corners):
    (line,) = run(wall, "--corners", corners, status=1)
    assert line.startswith(f"unshade: {wall}: ") and "corner" in line


def test_a_folder_goes_on_past_a_photo_that_is_too_small_to_tile(run, wall, tmp_path):
    save(tmp_path / "a.png", sunlit(8, 8))
    *_, summary, failure = run(".", "--seamless", status=1)
    assert summary == "1 de-lit, 0 up to date, 1 failed" and failure.startswith("unshade: a.png: ")


def test_the_pipelines_notes_are_printed(run, tmp_path):
    grey = save(tmp_path / "grey.png", np.full((96, 128, 3), 128, np.uint8))
    _, note = run(grey, "--corners", "auto")
    assert note.startswith(f"unshade: {grey}: ")


def test_an_exr_of_another_size_drops_its_windows(run, tmp_path):
    window = tuple(np.array([[5, 7], [132, 102]], np.int32))
    run(save(tmp_path / "a.exr", linear(PHOTO), dataWindow=window, displayWindow=window), "--size", 64)
    exr = OpenEXR.File(str(tmp_path / "a_albedo.exr"))
    assert np.array(exr.header()["dataWindow"]).tolist() == [[0, 0], [63, 47]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--corners 1,2,3", "eight numbers"),
        ("--preset unity --model scene", "the scene model lacks"),
        ("--metallic 1", "needs --preset"),
        *(
            (f"--model scene --depth d.png {option}", f"does not go with {option.split()[0]}")
            for option in ("--corners auto", "--seamless", "--size 64", "--square", "--fix f.png", "--preset gltf")
        ),
    ],
)
def test_options_that_cannot_be_honoured_are_named(run, wall, capfd, options, cause):
    with pytest.raises(SystemExit, match="2"):
        run(wall, *options.split())
    assert cause in capfd.readouterr().err


def test_a_wildcard_that_the_shell_left_alone_is_expanded(run, tmp_path):
    (folder := tmp_path / "day [1]").mkdir()
    for name in ("a.jpg", "b.jpg", "c.png"):
        save(folder / name, sunlit())
    assert run(folder / "*.jpg")[-1] == "2 de-lit, 0 up to date, 0 failed"
    assert "*.tif: no such file" in run(folder / "*.tif", status=1)[0]


def test_a_wildcard_without_a_match_is_not_opened_since_windows_calls_that_invalid(run, tmp_path, monkeypatch):
    def refuse(path, *arguments):
        if "?" in str(path):
            raise OSError(22, "Invalid argument", str(path))
        return open(path, *arguments)  # noqa: PTH123 - it stands in for Path's

    monkeypatch.setattr(type(tmp_path), "open", refuse)
    assert "no such file" in run(tmp_path / "day?" / "a.tif", status=1)[0]


@pytest.mark.parametrize("output", ["NUL.png", "aux/a.png", 'my maps"', "a?.png"])
def test_names_that_windows_reserves_are_refused_there(run, wall, monkeypatch, output):
    monkeypatch.setattr(paths, "IS_WINDOWS", True)
    assert "Windows does not allow" in run(wall, "-o", output, status=1)[0]


def test_a_scan_is_sent_to_blender(run):
    assert "blender --command unshade scan.glb" in run("scan.glb", "-o", "clean.glb", status=1)[0]
