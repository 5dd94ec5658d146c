"""The training presets' schema."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from ruamel.yaml import YAML, YAMLError

from datagen.errors import CommandError

PRESETS = Path(__file__).parent / "presets"

Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Mix(Strict):
    """How often each thing is done to a frame. By default, it is only lit by a sun and its sky."""

    relit: Share = 0  # frames made on the fly from height fields, in place of Cycles frames
    scans: Share = 0  # of those, the ones from `materials`
    cleaned: Share = 0  # of those scans, the ones that lose the darkness of their hollows
    shallow: Share = 0  # procedural materials whose relief is faint
    grained: Share = 0  # procedural materials and streets that take on a scan's grain
    streets: Share = 0  # for the scene network; its other pairs are surfaces
    tiled: Share = 0  # relit frames that also serve as 2 × 2 or 4 × 4 small copies, like a heap from far away
    refined: Share = 0.45  # photos of exactly four times their thumbnail, which is where the refiner works
    shrunk: Share = 0  # frames seen at down to half their size
    enlarged: Share = 0  # and at up to four times it
    unlit: Share = 0  # the albedo as its own photo
    art: Share = 0  # a flat print in place of the frame
    paint: Share = 0  # lettering and patterns on the surface
    overlay: Share = 0  # another material's markings on this one's relief
    collage: Share = 0  # two materials side by side
    dark: Share = 0  # of those, the ones whose second material is nearly black, like cloth
    recolour: Share = 0
    overcast: Share = 0
    deepen: Share = 0  # darker gaps than were rendered
    sheen: Share = 0  # the grey veil of reflection on matte relief, which pales its colours
    kept_occlusion: Share = 0  # how much of a procedural gap's darkness its albedo keeps, as a scan's does
    cast: Share = 0  # shadows of things outside the frame
    uneven: Share = 0  # light that fades across the picture
    tinted: Share = 0  # shade of another colour than the sun
    harsh: Share = 0  # streets with the dark shade and steep contrast of a dashcam's or phone's photo
    camera: Share = 0  # tone curve, white balance, blur, sharpening, noise and JPEG


class Loss(Strict):
    """The weights in the shipped networks' loss; `networks/losses.py` has the terms."""

    aligned: Share = 0  # how much of the error in a whole photo's level is forgiven
    squares: NonNegativeFloat = 0
    colour: NonNegativeFloat = 1
    patches: NonNegativeFloat = 0  # for whole patches that are too dark, bright or tinted
    gradients: NonNegativeFloat = 0.22
    contrast: NonNegativeFloat = 0.25
    grain: Share = 1  # how much of the light's pixel-sized detail the albedo keeps
    sharpness: NonNegativeFloat = 0  # for leaving the grain of lit parts as it is
    tolerance: PositiveFloat = 0.5  # past this error, a picture counts for less and less
    maps: NonNegativeFloat = 0.3
    again: NonNegativeFloat = 0  # for de-lighting a result once more


class DeRenderNet(Strict):
    """For the `scene-paper` network; docs/derendernet.md has the equations."""

    albedo: NonNegativeFloat = 0.8  # λ1
    dependent: NonNegativeFloat = 0.5  # λ2, for the shape-dependent shading loss
    independent: NonNegativeFloat = 0.5  # λ3, for the shape-independent one
    lit: PositiveFloat = 1  # a pseudo-shading above this is no shadow
    depth_noise: Share = 0  # the deviation of each pixel's log depth, as the rendering module gets it


class Config(Strict):
    network: Literal["surface", "paper", "scene", "scene-paper", "scene-renderer"]
    crop: Annotated[int, Field(ge=32, multiple_of=16)] = 256
    batch: PositiveInt  # for each process
    steps: PositiveInt
    minutes: PositiveFloat | None = None  # ends the schedule sooner, for runs of equal time
    learning_rate: PositiveFloat  # Adam's
    muon_rate: NonNegativeFloat = 0  # a step's size against the kernel's; 0 leaves the kernels to Adam
    decay: Share = 0.7  # the last share of the run, over which the rates fall to 0
    warmup: PositiveInt = 30  # steps over which they rise
    encoder_lr_scale: PositiveFloat = 0.3  # on the rates of the U-Net's pretrained encoder
    ema_decay: Annotated[float, Field(ge=0, lt=1)] = 0  # above 0, the run gives a running average of the weights
    validate_every: PositiveInt = 500
    validation_pairs: PositiveInt = 24  # of each kind
    save_every: PositiveInt = 50
    workers: NonNegativeInt = 0
    stock: PositiveInt = 96  # procedural materials to light on the fly, and masks in proportion
    round: PositiveInt = 128  # remixes that share one set of frames; a longer round holds more of them
    remix_batches: PositiveInt = 1  # batches that are remixed at once
    echo: bool = False  # use each batch again a little later, mirrored
    materials: str | None = None  # a folder of PBR sets to light on the fly
    bfloat16: bool = False  # compute in it on a CPU too, as a GPU always does; quicker only with AVX-512 BF16 or AMX
    compile: bool = False  # with torch.compile, which takes minutes to start
    cuda_graph: bool = False  # replay the step as a CUDA graph, where one process trains on a GPU
    seed: NonNegativeInt = 0
    mix: Mix = Mix()
    loss: Loss = Loss()
    derendernet: DeRenderNet = DeRenderNet()

    def for_rank(self, rank: int) -> "Config":
        """With a seed of that process's own, so that no two light the same frames."""
        return self.model_copy(update={"seed": self.seed + (rank << 32)})


def load(preset: str, overrides: list[str]) -> Config:
    """Read a preset, by name or path, and apply overrides such as `steps=100` or `mix.cast=0.5`."""
    values = parse(_read(preset)).model_dump()
    for override in overrides:
        key, _, value = override.partition("=")
        group, _, name = key.partition(".")
        table, name = (values[group], name) if name and isinstance(values.get(group), dict) else (values, key)
        table[name] = _yaml(value)
    return parse(values)


def parse(values: Any) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'preset'}: {fault['msg']}" for fault in error.errors())
        raise CommandError("; ".join(faults)) from error


def _yaml(source: Any) -> Any:
    try:
        return YAML(typ="safe").load(source)  # PyYAML lets a repeated key drop the first, and reads 010 as 8
    except YAMLError as error:
        raise CommandError(error) from error


def _read(preset: str) -> Any:
    """A file's settings, over those of the shipped preset that it `extends`."""
    shipped = {path.relative_to(PRESETS).with_suffix("").as_posix(): path for path in PRESETS.rglob("*.yaml")}
    names = ", ".join(sorted(shipped))
    if preset not in shipped and not Path(preset).is_file():
        raise FileNotFoundError(f"there is no preset {preset}; give a YAML file or one of {names}")
    with shipped.get(preset, Path(preset)).open("rb") as file:
        values = _yaml(file)
    if not isinstance(values, dict):
        raise CommandError(f"{preset} holds no settings; write lines such as `extends: surface` and `steps: 100`")
    if "extends" not in values:
        return values
    if (parent := str(values.pop("extends") or "nothing")) not in shipped:
        raise FileNotFoundError(f"{preset} extends {parent}, which is not one of {names}")
    return merged(_read(parent), values)


def merged(base: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """`values` over `base`, key by key within groups such as `mix`."""
    groups = [key for key in base if isinstance(base[key], dict) and isinstance(values.get(key), dict)]
    return base | values | {key: base[key] | values[key] for key in groups}
