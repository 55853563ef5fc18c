"""The cells of LSTM and GRU. PyTorch asks every device for a fused one, and the CPU has none."""

from __future__ import annotations

import torch
from torch import Tensor

_library = torch.library.Library("aten", "IMPL")


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


# The last result of each is the workspace of a backward pass, which autograd does without.
def _lstm_cell(
    from_input: Tensor, from_state: Tensor, cell: Tensor, input_bias: Tensor | None = None, bias: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    admit, forget, news, emit = (_biased(from_input, input_bias) + _biased(from_state, bias)).chunk(4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * news.tanh()
    return emit.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(
    from_input: Tensor, from_state: Tensor, state: Tensor, input_bias: Tensor | None = None, bias: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    given, kept = _biased(from_input, input_bias).chunk(3, 1), _biased(from_state, bias).chunk(3, 1)
    reset, update = (given[0] + kept[0]).sigmoid(), (given[1] + kept[1]).sigmoid()
    news = (given[2] + reset * kept[2]).tanh()
    return news + update * (state - news), state.new_empty(0)


def register() -> None:
    for key in ("PrivateUse1", "AutogradPrivateUse1"):
        _library.impl("_thnn_fused_lstm_cell", _lstm_cell, key)
        _library.impl("_thnn_fused_gru_cell", _gru_cell, key)
