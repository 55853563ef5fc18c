import pytest
import torch
import torch_npu  # noqa: F401

import my_ops  # isort: skip


@pytest.mark.parametrize("length", [2048, 3000])
def test_square(length):
    x = torch.randn(length)
    torch.testing.assert_close(my_ops.square(x.npu()).cpu(), x * x)
