"""How a tensor lies in memory. Here it is always in row-major order."""

from __future__ import annotations

import enum

import torch

from ._unsupported import lack_of


class Format(enum.IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    NCL = 47


_PLAIN = (Format.UNDEFINED, Format.NCHW, Format.NHWC, Format.ND, Format.NCDHW, Format.NCL)


def get_npu_format(tensor: torch.Tensor) -> Format:
    if tensor.device.type != "npu":
        raise RuntimeError(f"a tensor of {tensor.device} has no npu format")
    return Format.ND


def npu_format_cast(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    get_npu_format(tensor)
    wanted = get_npu_format(acl_format) if isinstance(acl_format, torch.Tensor) else acl_format
    if wanted not in _PLAIN:
        raise lack_of(f"the format {next((each.name for each in Format if each == wanted), wanted)} in PyTorch")
    return tensor


npu_format_cast_ = npu_format_cast
