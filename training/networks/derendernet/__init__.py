"""DeRenderNet (Zhu et al. 2021), as written. docs/derendernet.md lists the choices that the paper leaves open."""
