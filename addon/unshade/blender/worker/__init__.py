"""The process that de-lights for Blender. It never imports bpy."""
