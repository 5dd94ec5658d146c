"""Render a preset with a progress bar, here or on a Dask cluster. Options override the preset.

python -m datagen.launch streets --out DIR
python -m datagen.launch my.yaml --out DIR --count 100 --workers 4
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, create_model
from ruamel.yaml import YAML, YAMLError
from tqdm import tqdm

from . import commands
from .errors import GeneratorError
from .job import Job
from .settings import Settings

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.yaml"))}
FIELDS: dict[str, Any] = {name: (kind, getattr(Settings, name)) for name, kind in Settings.__annotations__.items()}
Preset = create_model("Preset", __config__=ConfigDict(extra="forbid", strict=True), count=(int, ...), **FIELDS)


def load(preset: str, overrides: dict[str, Any]) -> tuple[Settings, int]:
    """The settings and the count of a preset, given by name or by path."""
    path = PRESETS.get(preset, Path(preset))
    if not path.is_file():
        raise GeneratorError(f"there is no preset {preset}; give a YAML file or one of {', '.join(PRESETS)}")
    try:
        with path.open("rb") as file:
            written = TypeAdapter(dict).validate_python(YAML(typ="safe").load(file))
        values = Preset.model_validate(written | overrides).model_dump()
    except YAMLError as error:
        raise GeneratorError(f"{path} is not valid YAML: {error}") from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg'].lower()}" for e in error.errors())
        raise GeneratorError(f"{path}: {'; '.join(faults)}. The keys are count, {', '.join(FIELDS)}") from error
    for key in ("materials", "hdris"):  # workers may run in another folder, and no shell expands a preset's ~
        values[key] = values[key] and str(Path(values[key]).expanduser().resolve())
    count = values.pop("count")
    return Settings(**values), count


def main(arguments: list[str] | None = None) -> None:
    parser = commands.new_parser("python -m datagen.launch", __doc__)
    parser.add_argument("preset", help=f"a YAML file, or one of {', '.join(PRESETS)}")
    commands.add_job(parser, needs_count=False)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=commands.positive, metavar="N", help="start N Dask workers on this machine")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use the workers of a running Dask scheduler")
    values = vars(parser.parse_args(arguments))
    preset, folder, shard, workers, scheduler = map(values.pop, ("preset", "out", "shard", "workers", "scheduler"))
    with commands.plain_errors():
        job = Job(folder.resolve(), *load(preset, values), shard)
        missing = job.start()
        rendering: Iterable[None]
        if workers or scheduler:
            from . import cluster  # Dask is an optional extra

            rendering = cluster.render(job, missing, workers, scheduler)
        else:
            commands.die_on_interrupt()
            rendering = map(job.render, missing)
        for _ in tqdm(rendering, total=len(missing), unit="frame", smoothing=0):
            pass
        job.finish()


if __name__ == "__main__":
    main()
