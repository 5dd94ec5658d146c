"""Procedural materials. Each file here is one family: a function `make(canvas) -> Material`."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules

from ..fields import Canvas
from ..material import Material

FAMILIES: dict[str, Callable[[Canvas], Material]] = {
    name: import_module(f"{__name__}.{name}").make for name in sorted(module.name for module in iter_modules(__path__))
}
