"""The npu device, without any kernel. Its results are held to the CPU's."""

import copy
import io
import pickle
import warnings

import pytest
import torch
import torch.nn.functional as F
import torch_npu
from torch import nn
from torch_npu.testing.testcase import TestCase as NpuTestCase

pytestmark = pytest.mark.filterwarnings("error::torch_npu.FindingWarning")


def numbers(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


OPERATORS = {
    "arithmetic": lambda x: (x + 2 * x - x / 3) ** 2,
    "relu": torch.relu,
    "reduction": lambda x: x.sum(0) + x.amax() + x.mean(),
    "two results": lambda x: x.max(1).indices + x.topk(2).indices[:, 0],
    "matmul": lambda x: x @ x.T,
    "softmax": lambda x: x.half().softmax(-1),
    "views": lambda x: x.view(-1, 4).T[1:, ::2].unsqueeze(0).expand(2, -1, -1).reshape(-1).unfold(0, 3, 2),
    "complex": lambda x: (torch.view_as_complex(x.view(-1, 2)).conj() * 2).imag,
    "index": lambda x: x[torch.tensor([2, 0])][:, x[0] > 0],
    "nonzero": lambda x: (x > 0).nonzero(),
    "unique": lambda x: x.round().unique(),
    "cat": lambda x: torch.stack([*torch.cat([x, x], 1).chunk(2, 1)]),
    "in place": lambda x: x.clone().mul_(2).clamp_(0, 1)[1:].t().add_(1),
    "assignment": lambda x: x.clone().index_put_((torch.tensor([1]),), x[0]).masked_fill_(x > 1, 5),
    "out of another shape": lambda x: torch.add(x, 1, out=x.new_empty(0)),
    "resize": lambda x: x.clone().resize_(x.numel() + 5)[: x.numel()],
    "set": lambda x: x.new_empty(0).set_(x.untyped_storage(), 3, (4,), (2,)),
    "factories": lambda x: torch.arange(5, device=x.device) + torch.eye(5, device=x.device) + x.new_ones(5),
    "empty": lambda x: x[:0].sum(0) + x[:0].exp().sum(),
    "channels last": lambda x: x.view(1, 4, -1, 2).contiguous(memory_format=torch.channels_last).relu(),
    "attention": lambda x: F.scaled_dot_product_attention(*[x[None, None]] * 3, is_causal=True),
    "foreach": lambda x: torch._foreach_add([x, x], 1)[1],
    "item": lambda x: x + x[1, 1].item(),
}


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("shape", [(6, 8), (160, 160)], ids=["small", "lent"])
def test_a_built_in_operator_gives_the_cpus_result(name, shape):
    x = numbers(*shape)
    result = OPERATORS[name](x.npu())
    assert result.device == torch.device("npu:0")
    torch.testing.assert_close(result.cpu(), OPERATORS[name](x))


MODULES = {
    "linear": (lambda: nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8), nn.GELU()), (5, 8)),
    "convolution": (lambda: nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.MaxPool2d(2)), (3, 2, 8, 8)),
    "transposed": (lambda: nn.Sequential(nn.ConvTranspose1d(2, 4, 3), nn.GroupNorm(2, 4)), (3, 2, 8)),
    "lstm": (lambda: nn.LSTM(8, 4, 2), (5, 3, 8)),
    "gru": (lambda: nn.GRU(8, 4), (5, 3, 8)),
    "transformer": (lambda: nn.TransformerEncoderLayer(8, 2, 16, dropout=0), (5, 3, 8)),
}


@pytest.mark.parametrize("name", MODULES)
def test_a_step_of_training_matches_the_cpus(name):
    make, shape = MODULES[name]
    on_cpu = make()
    on_npu = copy.deepcopy(on_cpu).npu()
    for module, x in ((on_cpu, numbers(*shape)), (on_npu, numbers(*shape).npu())):
        y = module(x)
        (y[0] if isinstance(y, tuple) else y).sin().sum().backward()
        torch.optim.SGD(module.parameters(), 0.1, momentum=0.9).step()
    torch.testing.assert_close(on_npu.state_dict(), on_cpu.state_dict(), check_device=False, atol=1e-4, rtol=1e-4)


def test_a_tensor_survives_copying_saving_and_printing():
    x = numbers(4, 4).npu()[1:, 1]
    torch.save(x, saved := io.BytesIO())
    saved.seek(0)
    for other in (copy.deepcopy(x), pickle.loads(pickle.dumps(x)), torch.load(saved)):
        assert other.is_npu and other.tolist() == x.tolist()
    assert repr(torch.tensor([1.5, 2], device="npu")) == "tensor([1.5000, 2.0000], device='npu:0')"


def test_the_cpus_tensors_do_not_mix_with_the_devices():
    x = numbers(4).npu()
    with pytest.raises(RuntimeError, match="same device"):
        x * numbers(4)
    with pytest.raises(TypeError, match="npu"):
        x.numpy()
    assert (x * torch.tensor(2.0)).is_npu


def test_float64_becomes_float32():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        x = torch.tensor([0.1], dtype=torch.float64).npu()
        assert x.dtype == x.double().dtype == x.sum(dtype=torch.float64).dtype == torch.float32


def test_the_device_has_random_numbers_of_its_own():
    torch.manual_seed(1)
    expected = torch.rand(4)
    torch.manual_seed(1)
    state, first = torch.npu.get_rng_state(), torch.randn(4, device="npu")
    assert torch.equal(torch.rand(4), expected)
    assert not torch.equal(torch.randn(4, device="npu"), first)
    torch.npu.set_rng_state(state)
    assert torch.equal(torch.randn(4, device="npu"), first)
    assert torch.equal(torch.randn(4, device="npu", generator=torch.Generator("npu").manual_seed(1)), first)


def test_devices_and_streams_are_restored():
    side = torch.npu.Stream()
    with torch.npu.device(3):
        assert torch.ones(1).npu().device.index == (torch.ones(1, device="npu") + 1).device.index == 3
    with torch.npu.stream(side):
        assert torch.npu.current_stream().npu_stream == side.npu_stream != torch.npu.default_stream().npu_stream
    assert (torch.npu.current_device(), torch.npu.current_stream()) == (0, torch.npu.default_stream())
    with pytest.raises(RuntimeError, match="ids run from 0 to 7"):
        torch.ones(1, device="npu:8")


def test_events_time_what_lies_between_them():
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    numbers(100, 100).npu().exp()
    end.record()
    end.synchronize()
    assert end.query() and start.elapsed_time(end) > 0


def test_memory_is_counted_at_its_true_size():
    before = torch.npu.memory_allocated()
    torch.npu.reset_peak_memory_stats()
    torch.ones(100_001, device="npu").relu()
    torch.npu.empty_cache()
    assert (torch.npu.memory_allocated(), torch.npu.max_memory_allocated()) == (before, before + 2 * 400_004)
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(1 << 40, device="npu")


def test_pinned_memory_is_known():
    pinned = numbers(8).pin_memory()
    assert pinned.is_pinned() and not numbers(8).is_pinned()
    assert torch.equal(pinned.to("npu", non_blocking=True).cpu(), pinned)


def test_autocast_lowers_products_alone():
    x = numbers(4, 4).npu()
    with torch.autocast("npu", torch.bfloat16):
        assert [(x @ x).dtype, (x @ x).softmax(0).dtype, x.relu().dtype] == [torch.bfloat16, *[torch.float32] * 2]


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("torch_npu.npu_rms_norm", lambda: torch_npu.npu_rms_norm),
        ("torch.npu.NPUGraph", lambda: torch.npu.NPUGraph()),
        ("FRACTAL_NZ", lambda: torch_npu.npu_format_cast(numbers(16, 16).npu(), 29)),
        ("torchair", lambda: __import__("torchair")),
        ("torch_npu.contrib", lambda: __import__("torch_npu.contrib.transfer_to_npu")),
    ],
)
def test_what_is_out_of_scope_is_named(name, use):
    with pytest.raises((NotImplementedError, ImportError), match=f"Belay does not support .*{name}"):
        use()
    assert not hasattr(torch_npu, "npu_rms_norm")


def test_the_vendors_comparison_can_fail():
    case, x = NpuTestCase(), numbers(50)
    case.assertRtolEqual(x.npu(), x.numpy() * 1.00001)
    case.assertEqual([x.npu(), 1], [x, 1])
    for other in (x * 1.001, x.half(), x[:1], x.clone().fill_(torch.nan), x.clone().fill_(torch.inf)):
        with pytest.raises(AssertionError):
            case.assertRtolEqual(x.npu(), other)
    with pytest.raises(AssertionError):
        case.assertEqual(x.npu(), x + 1e-3)


# ---- Undefined elements


def half_written():
    x = torch.empty(4, 6, device="npu")
    x[:, :3] = 1
    return x


MOVES = {
    "view": lambda x: x.T.T,
    "clone": torch.clone,
    "contiguous": lambda x: x.T.contiguous().T,
    "dtype": lambda x: x.half(),
    "index": lambda x: x[[3, 2, 1, 0]],
    "cat": lambda x: torch.cat([x[:2], x[2:]]),
    "gather": lambda x: x.gather(0, torch.zeros(4, 6, dtype=torch.int64).npu()),
    "assignment": lambda x: torch.zeros_like(x).index_put_((torch.arange(4).npu(),), x),
    "where": lambda x: torch.where(torch.ones(4, 6).npu() > 0, x, 0),
}


@pytest.mark.parametrize("name", MOVES)
def test_undefined_elements_move_with_the_others(name):
    moved = MOVES[name](half_written())
    assert moved[:, :3].sum().item() == 12
    with pytest.warns(torch_npu.FindingWarning, match="copies to the host 12 elements .* nothing has written"):
        moved.cpu()
    with pytest.warns(torch_npu.FindingWarning, match="aten::mul computes on 4 elements"):
        moved[:, 4] * 2


def test_what_is_overwritten_or_left_out_gives_no_warning():
    is_left = torch.arange(6).npu() < 3
    assert half_written()[:, is_left].sum().item() == 12
    assert half_written().masked_fill_(~is_left, 0).sum().item() == 12
    assert torch.where(is_left, half_written(), 0).sum().item() == 12
    assert torch.empty(9, device="npu").uniform_().max().item() <= 1
    ones = torch.ones(2, 2, device="npu")
    assert torch.addmm(torch.empty_like(ones), ones, ones, beta=0).sum().item() == 8


@pytest.mark.parametrize("length", [3, 1 << 20])
def test_memory_that_is_used_again_is_undefined_again(length):
    for _ in range(40):
        torch.zeros(length, device="npu")
    with pytest.warns(torch_npu.FindingWarning):
        assert torch.empty(length, device="npu").cpu().min() > 1e30


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 1), (259, 301, 21), (3, 0, 5), (3, 5, 0)])
def test_a_product_of_16_bits_adds_in_the_order_of_the_cube(dtype, rows, depth, columns):
    a, b = torch.randn(2, rows, depth).to(dtype), torch.randn(2, depth, columns).to(dtype)
    sums = torch.zeros(2, rows, columns)
    for step in range(depth):
        sums += a[:, :, step, None].float() * b[:, None, step].float()
    assert torch.equal((a.npu() @ b.npu()).cpu(), sums.to(dtype))
    turned = torch.empty(columns, rows, dtype=dtype, device="npu").T
    assert torch.equal(torch.mm(a[1].npu(), b[1].npu(), out=turned).cpu(), sums[1].to(dtype))
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        a[0].npu() @ torch.ones(7, 7, dtype=dtype).npu()
