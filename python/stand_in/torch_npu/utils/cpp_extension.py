"""For the setup.py of an extension."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parent.parent)


def NpuExtension(name: str, sources: list[str], *arguments: Any, **named: Any) -> Any:
    """A CppExtension that finds the headers and the libraries of torch_npu and of CANN."""
    package, cann = Path(PYTORCH_NPU_INSTALL_PATH), Path(os.environ["ASCEND_HOME_PATH"])
    added = {
        "include_dirs": [package / "include", cann / "include", package.parents[3] / "include"],
        "library_dirs": [package / "lib", cann / "lib64"],
        "libraries": ["torch_npu"],
    }
    named |= {key: [*named.get(key, ()), *map(str, more)] for key, more in added.items()}  # type: ignore[call-overload]
    return CppExtension(name, sources, *arguments, **named)
