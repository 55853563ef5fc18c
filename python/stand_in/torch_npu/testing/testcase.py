"""The base class of tests that are written for torch_npu."""

from __future__ import annotations

import random
import unittest
from typing import Any

import torch

_DEFAULT_PRECISION = 1e-5


def run_tests() -> None:
    unittest.main()


def _on_host(values: Any) -> torch.Tensor:
    return torch.as_tensor(values).detach().cpu()


class TestCase(unittest.TestCase):
    precision = _DEFAULT_PRECISION

    def setUp(self) -> None:
        random.seed(0)
        torch.manual_seed(0)

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """Each element may differ by the precision, or by that share of its size. `prec16` is for 16-bit floats."""
        __tracebackhide__ = True  # for pytest
        if isinstance(x, (list, tuple)) and isinstance(y, (list, tuple)):
            self.assertEqual(len(x), len(y), message)
            for pair in zip(x, y):
                self.assertRtolEqual(*pair, prec, prec16, auto_trans_dtype, message)
            return
        first, second = _on_host(x), _on_host(y)
        second = second.to(first.dtype) if auto_trans_dtype else second
        if (first.shape, first.dtype) != (second.shape, second.dtype):
            self.fail(message or f"{first.dtype} {list(first.shape)} is not {second.dtype} {list(second.shape)}")
        wrong = first != second
        if first.is_floating_point() or first.is_complex():
            limit = prec16 if first.element_size() <= 2 else prec
            first, second = (each.to(torch.promote_types(each.dtype, torch.float64)) for each in (first, second))
            allowed = limit * torch.maximum(first.abs(), second.abs()).clamp(min=1)
            is_close = ((first - second).abs() <= allowed) & allowed.isfinite()
            wrong &= ~is_close & ~(first.isnan() & second.isnan())
        if wrong.any():
            at = tuple(wrong.nonzero()[0].tolist())
            count = f"{int(wrong.sum())} of {wrong.numel()}"
            self.fail(message or f"{count} elements differ; the first is {list(at)}: {first[at]} and {second[at]}")

    def assertEqual(self, x: Any, y: Any, prec: Any = None, message: Any = None, **_: Any) -> None:  # type: ignore[override]
        """Tensors and floats may differ by `prec`. A third argument that is text is the message."""
        __tracebackhide__ = True
        prec, message = (None, prec) if isinstance(prec, str) else (prec, message)
        if isinstance(x, (list, tuple)) and isinstance(y, (list, tuple)):
            super().assertEqual(len(x), len(y), message)
            for pair in zip(x, y):
                self.assertEqual(*pair, prec, message)
        elif any(isinstance(each, float) or hasattr(each, "__array__") for each in (x, y)):
            atol = self.precision if prec is None else prec
            torch.testing.assert_close(
                _on_host(x), _on_host(y), rtol=0, atol=atol, check_dtype=False, equal_nan=True, msg=message or None
            )
        else:
            super().assertEqual(x, y, message)
