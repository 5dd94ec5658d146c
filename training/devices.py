"""Where this process computes."""

import os

import torch


def best_device() -> torch.device:
    """Its own GPU under torchrun, the first GPU, or the CPU."""
    return torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu")
