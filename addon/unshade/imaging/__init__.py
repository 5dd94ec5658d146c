"""Colour, resampling, Poisson's equation, inpainting and threads: arrays in, arrays out."""
