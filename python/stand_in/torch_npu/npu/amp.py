"""Mixed precision."""

import functools

import torch

autocast = functools.partial(torch.autocast, "npu")
GradScaler = functools.partial(torch.amp.GradScaler, "npu")
