"""Composes one surface frame: a material, a camera above it, a sky and several suns."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from . import blender_images, library, lighting, occluders, sources
from .errors import GeneratorError
from .materials.families import FAMILIES
from .materials.fields import Canvas, sample
from .materials.heaps import MARGIN
from .materials.material import Material
from .materials.weathering import weathered
from .mesh import Array, Mesh, sheets
from .settings import Settings
from .shot import Camera, Shot


def compose(settings: Settings, index: int) -> tuple[Shot, dict[str, Any]]:
    """The shot, and the parameters that go into the index."""
    rng = np.random.default_rng([settings.seed, index])
    canvas = Canvas(64 * max(2, round(settings.size / 56)), rng)
    family, name, material = pick_material(settings, index, canvas)
    span = rng.uniform(0.4 if family == "library" else 0.7, 0.9)
    sky_name, sky = pick_sky(settings.hdris, rng)
    suns = [lighting.random_sun(rng) for _ in range(settings.suns)]
    shaded = {n: str(rng.choice(list(occluders.KINDS))) for n in range(len(suns)) if rng.random() < 0.12}
    shot = Shot(
        meshes=[ground(material, settings.size, span), *material.heaps],
        camera=_camera(span, rng),
        sky=sky,
        suns=suns,
        sun_share=0.0 if sky_name == "overcast" else rng.uniform(0.55, 0.9),
        specular=rng.choice([0.1, 0.3, 0.5]),
        occluders={number: occluders.occluder(kind, suns[number], rng) for number, kind in shaded.items()},
    )
    return shot, {
        "subject": name,
        "family": family,
        "span": span,
        "camera": asdict(shot.camera),
        "sky": sky_name,
        "suns": [asdict(sun) | {"occluder": shaded.get(number)} for number, sun in enumerate(suns)],
        "sun_share": shot.sun_share,
        "specular": shot.specular,
    }


def pick_material(settings: Settings, index: int, canvas: Canvas) -> tuple[str, str, Material]:
    """Its family, its name, and itself."""
    if settings.materials and canvas.rng.random() < settings.library_share:
        sets = sources.find_sets(Path(settings.materials))
        name = list(sets)[index % len(sets)]
        return "library", name, library.load(sets[name], canvas, settings.relief)
    families = settings.families or list(FAMILIES)
    family = families[index % len(families)]
    return family, f"{family}-{settings.seed}-{index}", weathered(canvas, FAMILIES[family](canvas))


def pick_sky(hdris: str | None, rng: np.random.Generator) -> tuple[str, Array]:
    if hdris and rng.random() < 0.3:
        files = sources.find_skies(Path(hdris))
        path = files[rng.integers(len(files))]
        name, sky = path.name, blender_images.read_colour(path)
        if not (lighting.on_level_card(sky) > 0).all():
            raise GeneratorError(f"{path}: this sky is black above the horizon; replace it")
    else:
        name = str(rng.choice(lighting.SKY_KINDS))
        sky = lighting.generated_sky(name, rng)
    return name, lighting.exposed(np.roll(sky, rng.integers(sky.shape[1]), 1))


def ground(material: Material, size: int, span: float) -> Mesh:
    """The displaced square, with a point for about every pixel in view and a coarse skirt beyond."""
    inner = np.linspace(-0.56, 0.56, size) * span
    skirt = inner[-1] + np.geomspace(0.003, 4 * MARGIN, 20)
    x, y = np.meshgrid(*[0.5 + np.concatenate([-skirt[::-1], inner, skirt])] * 2)
    points = np.stack([x, y, sample(material.height, x, y)], -1)[None]
    roughness = np.broadcast_to(np.clip(material.roughness, 0.15, 1), material.height.shape)
    return sheets(points, np.ones(4), points[..., :2], np.dstack([material.albedo, roughness]))


def _camera(span: float, rng: np.random.Generator) -> Camera:
    focal = rng.uniform(1.5, 4)
    lean = np.append(rng.normal(0, 0.17, 2).clip(-0.35, 0.35) * (rng.random() < 0.5), 1)
    position = np.array([0.5, 0.5, 0]) + lean / np.linalg.norm(lean) * focal * span / np.linalg.norm(lean) ** 2
    return Camera(position.tolist(), [0.5, 0.5, 0], focal)
