"""The `unshade` command."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from . import depth_options
from .api import MAX_STRENGTH
from .errors import UnshadeError
from .jobs import Batch, Outcome, Settings
from .maps import MAPS, check
from .network import DEVICES, candidates
from .outputs import is_output, photos_in
from .reading import STDERR
from .writing import OUTPUT_SUFFIXES

EXAMPLES = """examples:
  unshade photo.jpg                                writes photo_albedo.png beside it
  unshade photo.jpg -o albedo.png
  unshade photo.jpg -o maps/ --maps albedo,normal,height,roughness
  unshade street.jpg --model scene -o maps/ --maps albedo,shading,shadow
  unshade street.jpg --model scene --depth depth.png --light-from other.jpg -o relit.png
  unshade photos/ -o maps/                         again, it does only what is missing or out of date"""


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    depth_options.settle(parser, options)
    options.maps = options.maps or ["albedo"]
    try:
        check(options.model, [] if options.depth else options.maps)
    except ValueError as error:
        parser.error(f"argument --maps: {error}")
    try:
        return _run(options)
    except UnshadeError as error:
        _say(f"unshade: {error}")
    except OSError as error:
        _say(f"unshade: {error.filename}: {error.strerror}")
    except KeyboardInterrupt:
        _say("unshade: interrupted; finished files are kept")
        return 130
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="unshade",
        description="Turn a sunlit photo into clean albedo.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a photo, or a folder of photos")
    add("-o", "--output", metavar="PATH", help="an image file or a folder (default: beside each photo)")
    offered = "; ".join(f"{model}: {','.join(names)}" for model, names in MAPS.items())
    add("--maps", type=_maps, help=f"any of the model's maps ({offered}; default: albedo)")
    add("--model", choices=MAPS, default="surface", help="surface for materials (default), scene for streets")
    add("--strength", type=_strength, default=1.0, metavar="S", help="0 keeps the photo, up to 2 (default: 1)")
    add("--mask", type=Path, metavar="FILE", help="an image: white is de-lit, black is protected")
    add("--tileable", action="store_true", help="keep a tiling texture seamless")
    add("--device", choices=["auto", *DEVICES], default="auto", help="where the networks run (default: a GPU if any)")
    add("--overwrite", action="store_true", help="also replace files that are up to date, or not made from this photo")
    depth_options.add_to(parser)
    return parser


def _maps(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in text.split(",")))


def _strength(text: str) -> float:
    try:
        if 0 <= float(text) <= MAX_STRENGTH:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to {MAX_STRENGTH:g}, such as 0.5")


def _run(options: argparse.Namespace) -> int:
    single = len(options.inputs) == 1 and not options.inputs[0].is_dir()
    file, folder = _destination(options.output, single, options.maps)
    photos = options.inputs if single else _gather(options.inputs, options.mask)
    if options.device != "auto":
        candidates(options.device)  # a missing one is said once, and not for each photo
    settings = Settings(options.model, options.strength, options.tileable, options.mask, options.device)
    if options.depth:
        from .depth_job import DepthJob

        batch: Batch = DepthJob(options, folder, settings, _say)
    else:
        batch = Batch(photos, folder, options.maps, settings, options.overwrite)
    if single:
        outputs = {options.maps[0]: file} if file else batch.outputs(photos[0])
        batch.check(photos[0], outputs, named_by_user=file is not None)
        batch.make(photos[0], outputs)
        _say(f"{photos[0]} {_listed(outputs.values())}")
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
