"""Unshade turns a sunlit photo into clean albedo."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import UnshadeError

if TYPE_CHECKING:
    from .api import decompose, delight, light_of, relight, render_shading

__all__ = ["UnshadeError", "decompose", "delight", "light_of", "register", "relight", "render_shading", "unregister"]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that Blender and the command start without the pipeline."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def register() -> None:
    """Add Unshade's operators and panels to the running Blender."""
    from . import blender

    blender.register()


def unregister() -> None:
    from . import blender

    blender.unregister()
