"""Render training frames with Cycles.

blender -b -P datagen/render.py -- --out DIR --count N --size PX --seed S
python datagen/render.py --out DIR --count N --size PX --seed S
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from datagen import dataset, stage, surfaces
from datagen.settings import Settings


def render_frame(folder: Path, settings: Settings, index: int) -> None:
    path = dataset.frame_path(folder, index)
    shot, record = surfaces.compose(settings, index)
    dataset.write_record(path, record)
    stage.render(shot, path, (settings.size, settings.size), settings.samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--shard", default="0/1")
    for name, kind in dict(
        size=int, seed=int, samples=int, suns=int, families=str, materials=str, library_share=float, hdris=str
    ).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=getattr(Settings, name))
    args = vars(parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:]))
    folder, count, shard = args.pop("out").resolve(), args.pop("count"), args.pop("shard")
    settings = Settings(**args)
    dataset.prepare(folder, settings)
    first, stride = map(int, shard.split("/"))
    missing = [i for i in range(first, count, stride) if not dataset.frame_path(folder, i).exists()]
    start = time.monotonic()
    for done, index in enumerate(missing, 1):
        render_frame(folder, settings, index)
        left = (time.monotonic() - start) / done * (len(missing) - done)
        print(f"frame {index}: {done} of {len(missing)}, {left / 60:.1f} min left", flush=True)


if __name__ == "__main__":
    main()
