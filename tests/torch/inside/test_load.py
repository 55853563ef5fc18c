"""belay.load, with PyTorch's tensors and as one of PyTorch's operators."""

import shutil
from pathlib import Path

import belay
import pytest
import torch
import torch_npu

EXAMPLE = Path(__file__).parents[3] / "examples/scale_add"


@pytest.fixture(scope="module")
def op():
    return belay.load(EXAMPLE)


@pytest.mark.parametrize("device", ["cpu", "npu"])
def test_pytorchs_tensors_give_pytorchs_tensors(op, device):
    x, y = torch.randn(2, 3, 5, device=device)
    z = op(x, y, alpha=3.0)
    assert z.device == x.device and torch.equal(z, 3 * x + y)
    op(x, y, z=(given := torch.empty_like(x)))
    assert torch.equal(given, 2 * x + y)
    assert not isinstance(op(x.cpu().numpy(), y.cpu().numpy()), torch.Tensor)


def test_an_operator_becomes_one_of_torch_ops(op):
    scale_add = op.register("loaded::scale_add")
    x, y = torch.randn(2, 4, 8)
    assert torch.equal(torch.ops.loaded.scale_add(x, y), 2 * x + y)
    assert torch.equal(scale_add(x.npu(), y.npu(), alpha=3).cpu(), 3 * x + y)
    assert scale_add(x.to("meta"), y.to("meta")).shape == (4, 8)
    traced = torch.compile(lambda x: scale_add(x, x).sum(0), backend="aot_eager", fullgraph=True)
    assert torch.allclose(traced(x), 3 * x.sum(0))
    with pytest.raises(belay.InputError, match="NAMESPACE::NAME"):
        op.register("scale_add")


def test_an_operator_that_works_in_place_changes_its_tensor(tmp_path):
    host = shutil.copytree(EXAMPLE, tmp_path / "op") / "op_host/scale_add.cpp"
    host.write_text(host.read_text().replace('Output("z")', 'Output("y")'))
    x, y = torch.ones(2, 8)
    assert belay.load(tmp_path / "op").register("loaded::scale_add_")(x, y) is None
    assert y.tolist() == [3] * 8


def test_the_devices_exceptions_are_the_packages():
    assert issubclass(torch_npu.FindingError, belay.FindingError) and torch_npu.FindingWarning is belay.FindingWarning
