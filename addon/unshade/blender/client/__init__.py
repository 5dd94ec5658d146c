"""Blender's side of a job: handing photos to the worker, and taking its maps in."""
