"""Making Blender's own glTF, FBX and OBJ exporters write what the viewport shows.

They follow only an image that is wired straight to the shader, and FBX and OBJ only one that is a file on disk.
So while one of them runs, plain files stand in for Unshade's nodes and packed images.
"""
