"""DeRenderNet's evaluations and experiments: python -m training.derendernet COMMAND"""

import argparse
from pathlib import Path

from tqdm import tqdm

from datagen.commands import plain_errors

from .. import config
from ..evaluation import cross_rendering, datasets, detection, iiw, scores
from ..evaluation.table import Table, markdown
from ..train import train
from . import methods

VARIANTS = {
    "ablations": {"full": [], "no-si": ["derendernet.independent=0"], "no-sd": ["derendernet.dependent=0"]},
    "noisy-depth": {"full": [], "noisy": ["derendernet.depth_noise=0.02"]},
}


def evaluate(args: argparse.Namespace) -> Table:
    return _scored(args.models, datasets.views(args.data, args.split))


def variants(args: argparse.Namespace) -> Table:
    """A run that has finished is only scored, so the two experiments share the full one."""
    views, runs = datasets.views(args.test), VARIANTS[args.command]
    for name, settings in runs.items():
        train(config.load("scene/paper", args.set + settings), args.data, args.out / name)
    return _scored([str(args.out / name / "best.pt") for name in runs], views)


def _scored(models: list[str], views: list[datasets.View]) -> Table:
    loaded = {name: methods.load(name).decompose for name in models}
    return scores.score(loaded, (street for view in tqdm(views, disable=None) for street in view()))


def cross_render(args: argparse.Namespace) -> Table:
    loaded = {name: methods.load_paper(name).relight for name in args.models}
    return cross_rendering.score(loaded, datasets.views(args.data, args.split))


def judge(args: argparse.Namespace) -> str:
    rates = iiw.score({name: methods.load(name).albedo for name in args.models}, args.data)
    return markdown([["Albedo", "WHDR"], *([name, f"{rate:.1%}"] for name, rate in rates.items())])


def detect(args: argparse.Namespace) -> str:
    loaded = {name: methods.load(name).albedo for name in args.models}
    found = detection.score(loaded, args.photos, detection.pretrained())
    rows = ([name, *map(str, counts), f"{change:+.3f}"] for name, (*counts, change) in found.items())
    return markdown([[f"{len(args.photos)} photos", "kept", "lost", "new", "confidence of the kept"], *rows])


@plain_errors()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    paper = "a scene/paper checkpoint or ONNX model"
    for name, run, about in (
        ("evaluate", evaluate, "score albedo, shading and shadows"),
        ("cross", cross_render, "swap the lighting codes of each street's suns"),
        ("iiw", judge, "score albedo against IIW's judgements"),
        ("detect", detect, f"run {detection.DETECTOR} on photos and on their albedos"),
        ("ablations", variants, "train and score with and without each shading loss"),
        ("noisy-depth", variants, "train and score with and without noise on the depth"),
    ):
        command = commands.add_parser(name, help=about, description=about)
        command.set_defaults(run=run)
        if run is variants:
            command.add_argument("--data", type=Path, nargs="+", required=True, help="datasets to train on")
            command.add_argument("--test", type=Path, nargs="+", required=True, help="datasets to score on")
            command.add_argument("--out", type=Path, required=True, help="gets a folder for each run")
            command.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="override the preset")
            continue
        command.add_argument("models", nargs="+", help=paper if run is cross_render else f"scene, or {paper}")
        if run is detect:
            command.add_argument("--photos", type=Path, nargs="+", required=True, help="8-bit sRGB files")
        elif run is judge:
            command.add_argument("--data", type=Path, required=True, help="IIW's data folder")
        else:
            command.add_argument("--data", type=Path, nargs="+", required=True, help="rendered streets, or FSVG")
            command.add_argument("--split", choices=datasets.SPLITS, default="all")
    args = parser.parse_args()
    print(args.run(args))


if __name__ == "__main__":
    main()
