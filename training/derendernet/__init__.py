"""The experiments of DeRenderNet's paper, for its network and the shipped scene model."""
