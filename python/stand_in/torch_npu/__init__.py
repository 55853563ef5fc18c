"""Belay's stand-in for torch_npu: PyTorch's npu device, on the CPU, with every kernel checked.

It is on Python's path only under `belay exec`.
"""


def _autoload() -> None:
    """`import torch` calls this, perhaps from the import below. So it must come first."""


import os
from typing import Any

import torch

from . import _fused, _unsupported, npu
from ._formats import Format, get_npu_format, npu_format_cast, npu_format_cast_

__all__ = ["Format", "get_npu_format", "npu", "npu_format_cast", "npu_format_cast_"]
# Each release of torch_npu is for the PyTorch of its number.
__version__ = torch.__version__.partition("+")[0]

torch.utils.rename_privateuse1_backend("npu")
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_fused.register()
_unsupported.refuse_modules()
if seed := os.environ.get("BELAY_SEED"):
    torch.manual_seed(int(seed))

# PyTorch would work out the format in float64, on the device.
_tensor_text = torch._tensor_str._tensor_str
torch._tensor_str._tensor_str = lambda tensor, indent: _tensor_text(tensor.cpu() if tensor.is_npu else tensor, indent)


def __getattr__(name: str) -> Any:
    if name in ("FindingError", "FindingWarning"):
        from . import _findings

        return getattr(_findings, name)
    raise _unsupported.lack_of(f"{__name__}.{name}")
