"""Shading from a depth map and a light."""
