"""Render training frames with Cycles. Run the same command again to resume.

blender -b -P datagen/render.py -- --out DIR --count N --size PX --seed S
python datagen/render.py --out DIR --count N --size PX --seed S
"""

import sys
import time
import traceback
from pathlib import Path


def main(arguments: list[str]) -> None:
    from datagen import commands
    from datagen.job import Job
    from datagen.settings import Settings

    parser = commands.new_parser("render.py", __doc__)
    commands.add_job(parser, needs_count=True)
    values = vars(parser.parse_args(arguments))
    folder, count, shard = (values.pop(name) for name in ("out", "count", "shard"))
    commands.die_on_interrupt()
    with commands.plain_errors():
        job = Job(folder.resolve(), Settings(**values), count, shard)
        missing, start = job.start(), time.monotonic()
        for done, index in enumerate(missing, 1):
            job.render(index)
            left = (time.monotonic() - start) / done * (len(missing) - done)
            print(f"frame {index}: {done} of {len(missing)}, {left / 60:.1f} min left", flush=True)
        job.finish()
    print(f"{folder}: done, {len(missing)} rendered")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    try:
        main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:])
    except Exception:  # Blender exits with 0 after an uncaught error in a script, even in its imports
        traceback.print_exc()
        sys.exit(1)
