"""One line for whatever goes wrong in a decoder."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyvips

from ..errors import UnshadeError
from .console import silenced
from .picture import Refusal

OUT_OF_MEMORY = re.compile(
    r"out of memory|[iu]nsufficient memory|not enough memory|memory allocation|(cannot|unable to|failed to) allocate"
    r"|bad.alloc|no space for|can't start new thread|failed to map segment",
    re.IGNORECASE,
)


def cause_of(error: Exception) -> str:
    return _words(error).strip().partition("\n")[0] or type(error).__name__


@contextmanager
def naming_memory() -> Iterator[None]:
    """Raise MemoryError where that is what a library means. None of them has a type for it."""
    try:
        yield
    except (UnshadeError, Refusal):
        raise
    except Exception as error:
        number = getattr(error, "errno", None)
        if number == errno.ENOMEM or (not number and OUT_OF_MEMORY.search(_words(error))):
            raise MemoryError from error
        raise


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises into one line that names the file."""
    try:
        with silenced(), naming_memory():
            pyvips.vips_lib.vips_error_clear()  # it keeps the complaints of an earlier file that was read all the same
            yield
    except Refusal as refusal:
        raise UnshadeError(f"{path}: {refusal}") from None
    except FileNotFoundError:
        raise UnshadeError(f"{path}: no such file; check the name") from None
    except (UnshadeError, MemoryError):
        raise
    except Exception as error:  # six libraries, and no two agree on a type
        cause = cause_of(error)
        if isinstance(error, ImportError):
            raise UnshadeError(f"{path}: its decoder did not load ({cause}); install Unshade again") from error
        if isinstance(error, OSError) and error.errno:
            raise UnshadeError(f"{path}: cannot be read: {error.strerror}") from error
        raise UnshadeError(f"{path}: truncated, damaged or unsupported ({cause}); export it again") from error


def _words(error: Exception) -> str:
    return error.detail if isinstance(error, pyvips.Error) else str(error)
