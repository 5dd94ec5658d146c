"""Camera RAW files in, developed by LibRaw."""

from pathlib import Path
from typing import Any

from .picture import Header, Refusal, Stored

DEVELOPMENT: dict[str, Any] = {
    "use_camera_wb": True,
    "gamma": (2.4, 12.92),  # sRGB's curve
    "output_bps": 16,
    # Each of these would scale a frame by its own brightest pixels, so that the frames of one shoot differed.
    "no_auto_bright": True,
    "adjust_maximum_thr": 0,
}


def read_header(path: Path) -> Header:
    try:
        import rawpy
    except ModuleNotFoundError:
        raise Refusal("reading camera RAW needs an extra; run: pip install rawpy") from None

    def decode() -> Stored:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            return Stored(raw.postprocess(**DEVELOPMENT), is_converted=True)

    with rawpy.RawPy() as raw:
        raw.open_file(str(path))
        return Header(raw.sizes.width, raw.sizes.height, False, None, decode)
