"""The command from start to end: which photos, where their maps go, and what it says."""

import gc
import os
import sys
from argparse import Namespace
from functools import cache
from pathlib import Path
from typing import NoReturn

from ..errors import UnshadeError
from ..io.failures import STDERR
from ..options import Options
from ..pipeline.devices import candidates
from .arguments import parse
from .batch import Batch, Job, Outcome
from .delighting import Delighting
from .outputs import Outputs, is_output, photos_in
from .paths import Destination, refuse_meshes
from .relighting import Relighting


def run() -> NoReturn:
    """As a whole process. Every file is closed by then, so it skips the libraries' teardown."""
    gc.freeze()  # what has been imported lives to the end, and the collector need not walk it
    status = main()
    sys.stdout.flush()
    os._exit(status)


def main(argv: list[str] | None = None) -> int:
    try:
        return _run(*parse(argv))
    except UnshadeError as error:
        _say(f"unshade: {error}")
    except OSError as error:
        _say(f"unshade: {error.filename}: {error.strerror}")
    except MemoryError:
        _say("unshade: not enough memory; close other programs")
    except KeyboardInterrupt:
        _say("unshade: interrupted; finished files are kept")
        return 130
    return 1


def _run(arguments: Namespace, options: Options) -> int:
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
    _say(f"{done} de-lit, {len(photos) - done - len(failures)} up to date, {len(failures)} failed")
    for failure in failures:
        _say(f"unshade: {failure}")
    return 1 if failures else 0


def _gather(inputs: list[Path], masks: list[Path]) -> list[Path]:
    named = [path for path in inputs if not is_output(path)]  # on a second run, *.png takes in the first one's results
    found = [photo for path in named for photo in (photos_in(path) if path.is_dir() else [path])]
    others = set(map(os.path.realpath, masks))
    photos = [photo for photo in dict.fromkeys(found) if os.path.realpath(photo) not in others]
    if not photos:
        raise UnshadeError(f"{inputs[0]}: no photos here; subfolders and Unshade's own outputs do not count")
    return photos


def _report(outcome: Outcome, count: str = "") -> None:
    written = "-> " + ", ".join(map(str, outcome.written)) if outcome.written else "is up to date"
    _say(f"{count}{outcome.photo} {'failed' if outcome.error else written}")
    for note in outcome.notes:
        _say(f"unshade: {outcome.photo}: {note}")


def _say(line: str) -> None:
    """One line, whatever is in a file's name. Python escapes what standard error's encoding lacks."""
    with STDERR:
        print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line), file=sys.stderr, flush=True)
