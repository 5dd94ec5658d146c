"""A street with known answers: level ground, a wall on the left, a lower one across the end, and sky."""

import numpy as np

LEFT_SUN, RIGHT_SUN = ([x, 0.6, 0, 0.8, 0.8, 0.8] for x in (-0.8, 0.8))
GROUND, SIDE, END, SKY = range(4)
NORMALS = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], float)


def corner(width=384, height=288, degrees=65, pitch=0):
    """The depth, and which of the four each pixel shows."""
    focal = max(width, height) / 2 / np.tan(np.radians(degrees) / 2)
    rows, columns = np.indices((height, width)) + 0.5
    x, turned = (columns - width / 2) / focal, (1 + 1j * (height / 2 - rows) / focal) * np.exp(1j * np.radians(pitch))
    with np.errstate(divide="ignore"):
        reach = np.stack([-1.6 / turned.imag, -3 / x, 20 / turned.real, np.full(x.shape, 1e10)])
    reach = np.clip(np.where(reach > 0, reach, np.inf), 0, 1e10)
    reach[:3][(reach[:3] * turned.imag > 5) | (reach[:3] == 1e10)] = np.inf
    return reach.min(0).astype(np.float32), reach.argmin(0)


def photo_of(parts):
    """Under the sun on the right, with some grain."""
    colours = np.array([[95, 92, 90], [200, 160, 130], [90, 85, 95], [130, 175, 240]])[parts]
    return (colours + np.random.default_rng(0).normal(0, 4, (*parts.shape, 1)) * (parts != SKY)[..., None]).astype("u1")
