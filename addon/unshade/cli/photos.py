"""Which photos the command does, where their maps go, and what it says of each."""

import os
from argparse import Namespace
from functools import cache
from pathlib import Path

from ..errors import UnshadeError
from ..io.console import say
from ..options import Options
from ..pipeline.devices import candidates
from .batch import Batch, Job, Outcome
from .delighting import Delighting
from .outputs import Outputs, is_output, photos_in
from .paths import Destination, refuse_meshes
from .relighting import Relighting


def carry_out(arguments: Namespace, options: Options) -> int:
    """Returns the exit status."""
    refuse_meshes(arguments.inputs)
    single = len(arguments.inputs) == 1 and not arguments.inputs[0].is_dir()
    destination = Destination.of(arguments.output, single, len(arguments.textures))
    if options.device != "auto":
        candidates(options.device)  # a missing one is said once, and not for each photo
    delighting = Delighting(options, arguments.mask, arguments.fix, arguments.metallic)
    job: Job = Relighting(delighting, arguments) if arguments.depth else delighting
    photos = arguments.inputs if single else _gather(arguments.inputs, job.inputs)
    outputs = Outputs(photos, job.inputs, destination, arguments.textures, cache(job.recipe), arguments.overwrite)
    batch = Batch(job, outputs)
    if single:
        outcome = batch.make(photos[0])
        if outcome.error:
            raise outcome.error
        _report(outcome)
        return 0

    outcomes: list[Outcome] = []

    def report(outcome: Outcome) -> None:
        outcomes.append(outcome)
        _report(outcome, f"[{len(outcomes)}/{len(photos)}] ")

    batch.make_all(photos, report)
    failures, done = [each.error for each in outcomes if each.error], sum(bool(each.written) for each in outcomes)
    say(f"{done} de-lit, {len(photos) - done - len(failures)} up to date, {len(failures)} failed")
    for failure in failures:
        say(f"unshade: {failure}")
    return 1 if failures else 0


def _gather(inputs: list[Path], masks: list[Path]) -> list[Path]:
    named = [path for path in inputs if not is_output(path)]  # on a second run, *.png takes in the first one's results
    found = [photo for path in named for photo in (photos_in(path) if path.is_dir() else [path])]
    others = set(map(os.path.realpath, masks))
    distinct: dict[tuple[str, str], Path] = {}
    for photo in found:  # a photo may be named once by itself and once through its folder, in two spellings
        distinct.setdefault((os.path.realpath(photo.parent), photo.name), photo)
    photos = [photo for photo in distinct.values() if os.path.realpath(photo) not in others]
    if not photos:
        raise UnshadeError(f"{inputs[0]}: no photos here; subfolders and Unshade's own outputs do not count")
    return photos


def _report(outcome: Outcome, count: str = "") -> None:
    written = "-> " + ", ".join(map(str, outcome.written)) if outcome.written else "is up to date"
    say(f"{count}{outcome.photo} {'failed' if outcome.error else written}")
    for note in outcome.notes:
        say(f"unshade: {outcome.photo}: {note}")
