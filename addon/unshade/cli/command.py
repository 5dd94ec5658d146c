"""The command from start to end: which photos, where their maps go, and what it says."""

import argparse
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ..errors import UnshadeError
from ..io.formats import OUTPUT_SUFFIXES
from ..io.reading import STDERR
from ..options import Options
from ..pipeline.runtime import candidates
from .arguments import parse
from .batch import Batch, Job, Outcome
from .delighting import Delighting
from .outputs import Outputs, is_output, photos_in
from .relighting import Relighting


def main(argv: list[str] | None = None) -> int:
    try:
        return _run(*parse(argv))
    except UnshadeError as error:
        _say(f"unshade: {error}")
    except OSError as error:
        _say(f"unshade: {error.filename}: {error.strerror}")
    except KeyboardInterrupt:
        _say("unshade: interrupted; finished files are kept")
        return 130
    return 1


def _run(arguments: argparse.Namespace, options: Options) -> int:
    single = len(arguments.inputs) == 1 and not arguments.inputs[0].is_dir()
    file, folder = _destination(arguments.output, single, arguments.maps)
    photos = arguments.inputs if single else _gather(arguments.inputs, arguments.mask)
    if options.device != "auto":
        candidates(options.device)  # a missing one is said once, and not for each photo
    delighting = Delighting(options, arguments.mask)
    job: Job = Relighting(delighting, arguments, _say) if arguments.depth else delighting
    outputs = Outputs(photos, job.inputs, folder, arguments.maps, cache(job.recipe), arguments.overwrite)
    batch = Batch(job, outputs)
    if single:
        paths = {arguments.maps[0]: file} if file else outputs.paths(photos[0])
        outputs.check(photos[0], paths, named_by_user=file is not None)
        batch.make(photos[0], paths)
        _say(f"{photos[0]} {_listed(paths.values())}")
        return 0

    outcomes: list[Outcome] = []

    def report(photo: Path, outcome: Outcome) -> None:
        outcomes.append(outcome)
        words = "failed" if isinstance(outcome, UnshadeError) else _listed(outcome) if outcome else "is up to date"
        _say(f"[{len(outcomes)}/{len(photos)}] {photo} {words}")

    batch.make_all(photos, report)
    failures, current = [outcome for outcome in outcomes if isinstance(outcome, UnshadeError)], outcomes.count([])
    _say(f"{len(photos) - current - len(failures)} de-lit, {current} up to date, {len(failures)} failed")
    for failure in failures:
        _say(f"unshade: {failure}")
    return 1 if failures else 0


def _destination(output: str | None, single: bool, maps: list[str]) -> tuple[Path | None, Path | None]:
    """What -o names: a file, or a folder."""
    if output is None:
        return None, None
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return None, path
    if path.suffix.lower() in OUTPUT_SUFFIXES:
        if not single or len(maps) > 1:
            raise UnshadeError(f"{path}: several images cannot go to one file; give -o a folder, such as maps/")
        return path, None
    if path.exists() or (single and path.suffix):
        raise UnshadeError(f"{path}: -o takes a folder, ending in /, or a file ending in {' '.join(OUTPUT_SUFFIXES)}")
    return None, path


def _gather(inputs: list[Path], mask: Path | None) -> list[Path]:
    named = [path for path in inputs if not is_output(path)]  # on a second run, *.png takes in the first one's results
    found = [photo for path in named for photo in (photos_in(path) if path.is_dir() else [path])]
    photos = [photo for photo in dict.fromkeys(found) if not mask or os.path.realpath(photo) != os.path.realpath(mask)]
    if not photos:
        raise UnshadeError(f"{inputs[0]}: no photos here; subfolders and Unshade's own outputs do not count")
    return photos


def _listed(outputs: Iterable[Path]) -> str:
    return "-> " + ", ".join(map(str, outputs))


def _say(line: str) -> None:
    """One line, whatever is in a file's name."""
    with STDERR:
        print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line), file=sys.stderr, flush=True)
