"""The synthetic-data generator. All that `render.py` imports needs only Blender and numpy."""
