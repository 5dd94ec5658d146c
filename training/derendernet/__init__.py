"""DeRenderNet (Zhu et al. 2021), as written. docs/derendernet.md lists the choices that the paper leaves open."""

from .. import networks  # noqa: F401  # it imports this package's network, and so must start loading first
