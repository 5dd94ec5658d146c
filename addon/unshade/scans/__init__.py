"""A scan's light, found on its surface and taken out of its textures and vertex colours. Arrays in, arrays out."""
