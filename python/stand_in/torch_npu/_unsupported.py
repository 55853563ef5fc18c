"""What is out of scope gives an error that names it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_REASONS = {
    "torch_npu.npu_": "it is one of CANN's built-in operators, so write the reference in plain PyTorch",
    "torch.npu.NPUGraph": "it has no graph capture",
    "torch.npu.graph": "it has no graph capture",
    "torch.npu.make_graphed": "it has no graph capture",
    "torchair": "it has no graph compiler",
    "npugraph_ex": "it has no graph compiler",
    "torch_npu.dynamo": "it has no graph compiler",
    "torch_npu.profiler": "set BELAY_PROFILE=on for an estimate of each launch",
}


class Unsupported(NotImplementedError, AttributeError):
    """It is an AttributeError too, so that hasattr() can look for a feature."""


def _text_for(name: str) -> str:
    reason = next((f"; {reason}" for start, reason in _REASONS.items() if name.startswith(start)), "")
    return f"Belay does not support {name}{reason}"


def lack_of(name: str) -> Unsupported:
    return Unsupported(_text_for(name))


class _Refuser:
    """Python asks it last, so only for what is not there."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        is_ours = name.partition(".")[0] in ("torch_npu", "torchair", "npugraph_ex")
        # importlib.util.find_spec only asks whether it is there.
        if is_ours and sys._getframe(2).f_code.co_name != "find_spec":
            raise ModuleNotFoundError(_text_for(name), name=name)
        return None


def refuse_modules() -> None:
    sys.meta_path.append(_Refuser())
