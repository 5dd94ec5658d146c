"""Adding things to Blender so that they can all be taken out again."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy


class Registry:
    def __init__(self) -> None:
        self._removal = ExitStack()

    def classes(self, *classes: type) -> None:
        for cls in classes:
            bpy.utils.register_class(cls)
            self.on_removal(bpy.utils.unregister_class, cls)

    def attribute(self, owner: object, name: str, definition: object) -> None:
        setattr(owner, name, definition)
        self.on_removal(delattr, owner, name)

    def append(self, handlers_or_menu: Any, function: Callable[..., object]) -> None:
        handlers_or_menu.append(function)
        self.on_removal(handlers_or_menu.remove, function)

    def on_removal(self, function: Callable[..., object], *arguments: object) -> None:
        """What was added last is removed first."""
        self._removal.callback(function, *arguments)

    def remove_all(self) -> None:
        self._removal.close()
