"""The command from start to end. Start-up is a large share of its time, so it imports each part when that is due."""

import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from ..errors import UnshadeError
from ..io.console import say


def run() -> NoReturn:
    """As a whole process. Every file is closed by the end, so it skips the libraries' teardown."""
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that loading needs
    status = main()
    sys.stdout.flush()
    os._exit(status)


def main(argv: list[str] | None = None) -> int:
    try:
        return _run(argv)
    except UnshadeError as error:
        say(f"unshade: {error}")
    except OSError as error:
        say(f"unshade: {error.filename}: {error.strerror}")
    except MemoryError:
        say("unshade: not enough memory; close other programs")
    except KeyboardInterrupt:
        say("unshade: interrupted; finished files are kept")
        return 130
    return 1


def _run(argv: list[str] | None) -> int:
    from ..pipeline.runtime import Model
    from .arguments import parse

    arguments, options = parse(argv)
    with ThreadPoolExecutor(1) as loader:
        # While the rest is imported and the photo is decoded. If it fails, it does so again where the model is run.
        loader.submit(Model.stored(options.model, options.device).preload)
        from .photos import carry_out

        return carry_out(arguments, options)
