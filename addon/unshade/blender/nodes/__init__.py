"""A photo's nodes in a material."""
