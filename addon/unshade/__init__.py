"""Unshade turns a sunlit photo into clean albedo."""

from .api import decompose, delight, light_of, relight, render_shading
from .errors import UnshadeError

__all__ = ["UnshadeError", "decompose", "delight", "light_of", "register", "relight", "render_shading", "unregister"]


def register() -> None:
    """Add Unshade's operators and panels to the running Blender."""
    from . import blender

    blender.register()


def unregister() -> None:
    from . import blender

    blender.unregister()
