"""Belay's own tilers. They run no code of an author's, so they run in this process."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._errors import InputError
from ._native import solve
from ._options import span_of, text_of
from ._results import Plan, Report
from ._tensors import dtype_name

Axes = int | Sequence[int]


def _plan(tiler: str, soc: str, pin: Mapping[str, int] | None, **options: Any) -> Plan:
    texts = {
        name.replace("_", "-"): dtype_name(value) if name.endswith("dtype") else span_of(value)
        for name, value in options.items()
        if value is not None
    }
    try:
        answer, text = solve(tiler, soc, texts, [f"{name}={text_of(value)}" for name, value in (pin or {}).items()])
    except ValueError as failure:
        raise InputError(str(failure)) from None
    if answer["status"] != "passed":
        Report.from_json(answer, text=text).check()
    parts = {key: answer[key] for key in ("soc", "split", "buffers", "estimate", "runners_up")}
    return Plan(**answer["tiling"], **parts, text=text)


def tile_matmul(
    m: int,
    n: int,
    k: int,
    *,
    soc: str = "Ascend910B1",
    dtype: Any = "float16",
    out_dtype: Any = None,
    trans_a: bool = False,
    trans_b: bool = False,
    format_a: Literal["ND", "NZ"] = "ND",
    format_b: Literal["ND", "NZ"] = "ND",
    bias: bool = False,
    cores: int | None = None,
    split_k: bool = False,
    template: Literal["mdl", "norm"] = "mdl",
    exhaustive: bool = False,
    pin: Mapping[str, int] | None = None,
) -> Plan:
    """As `belay tile matmul`, with `pin` for --set. A problem that has no tiling raises FindingError."""
    return _plan("matmul", **locals())


def tile_conv3d(
    weight: Sequence[int],
    *,
    input: Sequence[int],
    share: Sequence[int] | None = None,
    soc: str = "Ascend910B1",
    dtype: Any = "float16",
    stride: Axes = 1,
    padding: Axes = 0,
    dilation: Axes = 1,
    exhaustive: bool = False,
    pin: Mapping[str, int] | None = None,
) -> Plan:
    """As `belay tile conv3d`."""
    return _plan("conv3d", **locals())


def tile_conv3d_backprop_filter(
    weight: Sequence[int],
    *,
    input: Sequence[int],
    soc: str = "Ascend910B1",
    dtype: Any = "float16",
    stride: Axes = 1,
    padding: Axes = 0,
    dilation: Axes = 1,
    exhaustive: bool = False,
    pin: Mapping[str, int] | None = None,
) -> Plan:
    """As `belay tile conv3d-backprop-filter`."""
    return _plan("conv3d-backprop-filter", **locals())


def tile_conv3d_backprop_input(
    weight: Sequence[int],
    *,
    input: Sequence[int] | None = None,
    grad_output: Sequence[int] | None = None,
    soc: str = "Ascend910B1",
    dtype: Any = "float16",
    stride: Axes = 1,
    padding: Axes = 0,
    dilation: Axes = 1,
    output_padding: Axes = 0,
    exhaustive: bool = False,
    pin: Mapping[str, int] | None = None,
) -> Plan:
    """As `belay tile conv3d-backprop-input`. Without `input`, it is a transposed convolution."""
    return _plan("conv3d-backprop-input", **locals())
