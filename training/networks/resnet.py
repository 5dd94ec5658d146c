"""The front of ResNet-18, with its batch norms folded into the convolutions."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

WEIGHTS = "timm/resnet18.tv_in1k"
WIDTHS = (64, 64, 128, 256)  # at strides 2, 4, 8 and 16


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1)
        self.downsample = nn.Sequential(*[nn.Conv2d(inputs, outputs, 1, stride)] * (stride > 1))

    def forward(self, x: Tensor) -> Tensor:
        return (self.conv2(self.conv1(x).relu_()) + self.downsample(x)).relu_()


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256))
        # The first layers' edge and colour detectors need no tuning, and they are the dearest to train.
        self.conv1.requires_grad_(False)
        self.layer1[0].requires_grad_(False)

    def forward(self, x: Tensor) -> list[Tensor]:
        half = self.conv1(x).relu_()
        quarter = self.layer1(functional.max_pool2d(half, 3, 2, 1))
        eighth = self.layer2(quarter)
        return [half, quarter, eighth, self.layer3(eighth)]

    @torch.no_grad()
    def load_imagenet(self) -> None:
        state = load_file(hf_hub_download(WEIGHTS, "model.safetensors"))
        for name, module in self.named_modules():
            if isinstance(module, nn.Conv2d):
                norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
                scale = state[f"{norm}.weight"] / (state[f"{norm}.running_var"] + 1e-5).sqrt()
                bias = state[f"{norm}.bias"] - state[f"{norm}.running_mean"] * scale
                module.load_state_dict({"weight": state[f"{name}.weight"] * scale[:, None, None, None], "bias": bias})
