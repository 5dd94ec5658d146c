"""The Unshade tab in the sidebars of the 3D View, the Shader Editor and the Image Editor."""
