"""Section 7.2 of DeRenderNet: does a pretrained detector see more in the albedo than in the photo?"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm
from unshade.imaging.colour import Linear, to_linear, to_srgb

from .pictures import SIZE, read_bytes, resized
from .scores import BASELINE

DETECTOR = "facebook/detr-resnet-50"
SHORTER, LONGEST = 800, 1333  # the sides that it was trained at
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
CONFIDENT = 0.7
SAME = 0.5  # the IoU from which two boxes with one label are one object

# The checkpoint's ResNet has timm's names. These are transformers' own, which spares timm and torchvision.
RENAMED = {
    r"\.model\.conv1\.": ".model.embedder.embedder.convolution.",
    r"\.model\.bn1\.": ".model.embedder.embedder.normalization.",
} | {
    rf"\.layer{stage + 1}\.(\d+)\.{old}\.": rf".encoder.stages.{stage}.layers.\1.{new}."
    for stage in range(4)
    for old, new in [
        (r"downsample\.0", "shortcut.convolution"),
        (r"downsample\.1", "shortcut.normalization"),
        *((f"conv{n + 1}", f"layer.{n}.convolution") for n in range(3)),
        *((f"bn{n + 1}", f"layer.{n}.normalization") for n in range(3)),
    ]
}


class Found(NamedTuple):
    label: str
    confidence: float
    box: NDArray[np.float32]  # the centre's x and y, the width and the height, as shares of the picture


Detect: TypeAlias = Callable[[Linear], list[Found]]


def pretrained() -> Detect:
    from transformers import DetrForObjectDetection, ResNetConfig

    backbone = ResNetConfig()
    model = DetrForObjectDetection.from_pretrained(DETECTOR, backbone_config=backbone, key_mapping=RENAMED)
    names: dict = model.config.id2label or {}

    @torch.inference_mode()
    def detect(picture: Linear) -> list[Found]:
        output = model(torch.from_numpy((to_srgb(picture.clip(0, 1)) - MEAN) / DEVIATION).permute(2, 0, 1)[None])
        confidences, labels = output.logits[0].softmax(1)[:, :-1].max(1)
        rows = zip(labels.tolist(), confidences.tolist(), output.pred_boxes[0].numpy(), strict=True)
        return [Found(names[label], sure, box) for label, sure, box in rows if sure > CONFIDENT]

    return detect


def matched(before: list[Found], after: list[Found]) -> list[tuple[Found, Found]]:
    """Pairs that are one object, best overlap first; each detection is in one pair at most."""
    overlaps = np.array([[_iou(a.box, b.box) * (a.label == b.label) for b in after] for a in before])
    pairs = []
    while overlaps.max(initial=0) >= SAME:
        row, column = np.unravel_index(overlaps.argmax(), overlaps.shape)
        pairs.append((before[row], after[column]))
        overlaps[row] = overlaps[:, column] = 0
    return pairs


def _iou(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
    sides = np.minimum(a[:2] + a[2:] / 2, b[:2] + b[2:] / 2) - np.maximum(a[:2] - a[2:] / 2, b[:2] - b[2:] / 2)
    both = sides.clip(0).prod()
    return float(both / (a[2:].prod() + b[2:].prod() - both))


def score(
    methods: Mapping[str, Callable[[Linear], Linear]], photos: list[Path], detect: Detect
) -> dict[str, list[float]]:
    """For each method, the objects kept, lost and new against the photo's, and the kept ones' change in confidence."""
    methods = {"photo at 320 × 240": lambda photo: resized(resized(photo, SIZE), photo.shape[:2]), **methods}
    counts: dict[str, list[list[int]]] = defaultdict(list)
    changes: dict[str, list[float]] = defaultdict(list)
    for path in tqdm(photos, disable=None):
        photo = to_linear(read_bytes(path) / 255)
        zoom = min(SHORTER / min(photo.shape[:2]), LONGEST / max(photo.shape[:2]))
        photo = resized(photo, tuple(max(1, round(side * zoom)) for side in photo.shape[:2]))
        before = detect(photo)
        for name, after in ({BASELINE: before} | {name: detect(one(photo)) for name, one in methods.items()}).items():
            pairs = matched(before, after)
            counts[name].append([len(pairs), len(before) - len(pairs), len(after) - len(pairs)])
            changes[name] += [b.confidence - a.confidence for a, b in pairs]
    return {name: [*np.sum(counts[name], 0), float(np.mean(changes[name] or 0))] for name in counts}
