"""A mesh's attributes as arrays."""

from typing import Any

import numpy as np
from bpy.types import Mesh

FIELDS = {"FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4), "FLOAT_VECTOR": ("vector", 3)}


def read(elements: Any, field: str, width: int, dtype: type = np.float32) -> np.ndarray:
    values: np.ndarray = np.empty((len(elements), width), dtype)
    elements.foreach_get(field, values.ravel())
    return values


def values_of(mesh: Mesh, name: str) -> np.ndarray:
    """Colours are linear."""
    attribute = mesh.attributes[name]
    return read(attribute.data, *FIELDS[attribute.data_type])


def store(mesh: Mesh, name: str, values: np.ndarray) -> None:
    attribute = mesh.attributes[name]
    attribute.data.foreach_set(FIELDS[attribute.data_type][0], np.ascontiguousarray(values, np.float32).ravel())


def add(mesh: Mesh, name: str, kind: str, domain: str, values: np.ndarray) -> str:
    """Returns the name that it got."""
    name = mesh.attributes.new(name, kind, domain).name
    store(mesh, name, values)
    return name


def remove(mesh: Mesh, *names: str) -> None:
    for name in names:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
