"""Turns the faults that a user can put right into a message and an exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

import yaml
from pydantic import ValidationError

from datagen.errors import GeneratorError

from .weights import WeightsError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'preset'}: {fault['msg']}" for fault in error.errors())
        raise SystemExit(f"error: {'; '.join(faults)}") from None
    except (GeneratorError, WeightsError, OSError, yaml.YAMLError) as error:
        raise SystemExit(f"error: {error}") from None
