"""The colour spaces that a file can name without carrying a profile, and an ICC profile for each."""

import struct
from dataclasses import dataclass

import numpy as np

D65, D50_XYZ = (0.3127, 0.329), np.array([0.9642, 1, 0.8249])
REC_709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *D65)
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)

# By their numbers in ITU-T H.273, which HEIF's nclx box and PNG's cICP chunk use. 2 is "unspecified".
PRIMARIES = {
    **dict.fromkeys([1, 2], REC_709),
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06, *D65),
    **dict.fromkeys([6, 7], (0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *D65)),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *D65),
    11: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351),
    12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *D65),
}
GAMMAS = {**dict.fromkeys([1, 2, 6, 13, 14, 15]), 4: 2.2, 5: 2.8, 8: 1.0}  # viewers show video's curves as sRGB's
HDR_CURVES = {16: "PQ", 18: "HLG"}


@dataclass(frozen=True)
class ColourSpace:
    primaries: tuple[float, ...] = REC_709
    """x and y of red, green, blue and white."""
    gamma: float | None = None
    """None for sRGB's curve."""
    unreadable: str = ""
    """Its name, if it cannot be converted."""

    @classmethod
    def numbered(cls, primaries: int, curve: int, is_full_range: bool = True) -> "ColourSpace":
        if curve in HDR_CURVES:
            return cls(unreadable=f"HDR with the {HDR_CURVES[curve]} curve")
        if primaries not in PRIMARIES or curve not in GAMMAS or not is_full_range:
            return cls(unreadable=f"CICP {primaries}/{curve}" + ", in video's narrow range" * (not is_full_range))
        return cls(PRIMARIES[primaries], GAMMAS[curve])

    @property
    def has_srgb_primaries(self) -> bool:
        return bool(np.allclose(self.primaries, REC_709, atol=0.002))

    def profile(self) -> bytes:
        """A matrix profile, so that one colour engine converts every file."""
        x, y = np.reshape(self.primaries, (4, 2)).T
        colours, white = np.split(np.stack([x / y, y / y, (1 - x - y) / y]), [3], axis=1)
        adaptation = np.linalg.solve(BRADFORD, BRADFORD * (BRADFORD @ D50_XYZ)[:, None] / (BRADFORD @ white))
        red, green, blue = (adaptation @ (colours * np.linalg.solve(colours, white).T)).T
        curve = (
            b"para" + bytes(4) + (bytes(4) + _fixed(self.gamma) if self.gamma else b"\0\3\0\0" + _fixed(*SRGB_CURVE))
        )
        points = {b"wtpt": D50_XYZ, b"rXYZ": red, b"gXYZ": green, b"bXYZ": blue}
        tags = {name: b"XYZ " + bytes(4) + _fixed(*point) for name, point in points.items()}
        tags |= dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve)
        table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
        for name, data in tags.items():
            table, end = table + name + struct.pack(">II", end, len(data)), end + len(data)
        header = struct.pack(">I4xI12s12x4s28x12s48x", end, 0x04000000, b"mntrRGB XYZ ", b"acsp", _fixed(*D50_XYZ))
        return header + table + b"".join(tags.values())


ADOBE_RGB = ColourSpace((0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *D65), 563 / 256)


def _fixed(*numbers: float) -> bytes:
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)
