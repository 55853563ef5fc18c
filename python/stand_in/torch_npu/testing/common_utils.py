"""Inputs for tests, and a way to skip those of other chips."""

from __future__ import annotations

import unittest
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import npu, npu_format_cast


def create_common_tensor(
    item: Sequence[Any], minValue: float, maxValue: float, device: Any = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """`item` is a NumPy dtype, a format and a shape. Gives the same random values on the CPU and on the device."""
    import numpy as np

    dtype, npu_format, shape = item
    on_host = torch.from_numpy(np.asarray(np.random.uniform(minValue, maxValue, shape)).astype(dtype))
    return on_host, npu_format_cast(on_host.to(device or "npu"), npu_format)


def SupportedDevices(supported_devices: Sequence[str]) -> Callable[[Any], Any]:
    name = npu.get_device_name()
    return unittest.skipUnless(name.startswith(tuple(supported_devices)), f"it is not for {name}")
