"""The operators and the sub-panel for scans."""

from ..registry import Registry


def register(registry: Registry) -> None:
    registry.classes()
