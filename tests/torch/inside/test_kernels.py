"""Kernels behind PyTorch. Each fault has its corrected twin."""

from pathlib import Path

import pytest
import torch
import torch_npu

import probe  # isort: skip

pytestmark = pytest.mark.filterwarnings("error::torch_npu.FindingWarning")
RIGHT, OVERRUN, TAIL, GARBAGE, RACE, HANG, ATOMIC, TABLE = range(8)
SOURCE = (Path(__file__).parents[1] / "probe/probe.cpp").read_text().splitlines()


def line_of(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


@pytest.fixture
def x():
    return torch.arange(64.0).npu()


def error_of(call, *arguments):
    with pytest.raises(torch_npu.FindingError) as caught:
        call(*arguments)
    assert isinstance(caught.value, RuntimeError)
    return next(finding for finding in caught.value.findings if finding.severity == "error")


@pytest.mark.parametrize("twice", [probe.twice, torch.ops.probe.twice], ids=["pybind", "library"])
def test_an_error_is_raised_at_the_call_each_time(twice, x):
    neighbour = torch.zeros_like(x)
    for _ in range(2):
        finding = error_of(twice, x, OVERRUN)
        assert (finding.rule, Path(finding.file).name, finding.line) == (
            "gm-out-of-bounds",
            "probe.cpp",
            line_of("// the store"),
        )
        assert "the tensor float32[64], which has 256" in finding.message
    assert torch.equal(twice(x, RIGHT), 2 * x) and not neighbour.any()


def test_a_race_names_both_lines(x):
    finding = error_of(probe.twice, x, RACE)
    assert (finding.rule, finding.line, finding.notes[0].line) == (
        "pipe-race",
        line_of("// the race"),
        line_of("tile, input"),
    )


def test_a_hang_ends_only_its_call(x):
    assert error_of(probe.twice, x, HANG).rule == "hang"
    assert torch.equal(probe.twice(x, RIGHT), 2 * x)


@pytest.mark.parametrize(("mode", "text"), [(TAIL, "has left unwritten"), (GARBAGE, "has stored undefined values")])
def test_what_the_kernel_left_undefined_is_named_when_it_is_used(x, mode, text):
    y = probe.twice(x, mode).view(8, 8).T.contiguous()
    assert torch.equal(y[:, :7].cpu(), 2 * x.cpu().view(8, 8).T[:, :7])
    for use in (y.cpu, y.sum, y[7, 7].item):
        with pytest.warns(torch_npu.FindingWarning, match=f"(?s)probe.cpp:.*the kernel twice_kernel {text}") as caught:
            use()
        assert caught[0].filename == __file__


def test_a_kernel_knows_what_pytorch_has_written(x):
    assert error_of(probe.twice, x, ATOMIC).rule == "output-unwritten"
    probe.twice_into(x, y := torch.ones_like(x), ATOMIC)
    assert torch.equal(y, 2 * x + 1)
    with pytest.warns(torch_npu.FindingWarning, match="(?s)twice_kernel has left undefined.*nothing has written"):
        probe.twice(torch.empty_like(x).clone(), RIGHT).cpu()


def test_new_tensors_are_contiguous_as_with_torch_npu(x):
    turned = x.cpu().view(8, 8).T.npu()
    assert turned.stride() == (1, 8)
    for made in (torch.empty_like(turned), torch.ones_like(turned), turned + 1, turned.exp(), turned.flip(0)):
        assert made.is_contiguous()
    assert torch.equal(probe.twice(turned * 3, RIGHT), 6 * turned)


def test_a_view_is_given_by_its_address(x):
    probe.twice_into(x[8:24], (y := torch.zeros_like(x))[32:], RIGHT)
    assert y.nonzero().flatten().tolist() == [*range(32, 48)]


def test_a_kernel_may_follow_a_pointer_that_is_in_a_tensor(x):
    y = torch.empty_like(x)
    probe.twice_into(x, torch.tensor([y.data_ptr()]).npu(), TABLE)
    assert torch.equal(y, 2 * x)


def test_a_cpu_tensor_is_no_argument_for_a_kernel(x):
    assert "host pointer for y" in error_of(probe.twice_into, x, torch.zeros(64), RIGHT).message


def test_the_host_may_not_read_a_tensor_of_the_device(x):
    probe.peek(x.cpu())
    torch.npu.synchronize()
    probe.peek(x)
    assert error_of(torch.npu.synchronize).rule == "runtime-misuse"


def test_a_freed_tensor_serves_until_another_may_have_its_memory(x):
    assert torch.equal(probe.twice_of_temporary(x, False), 2 * x)
    with pytest.warns(torch_npu.FindingWarning, match="which has been freed"):
        probe.twice_of_temporary(x, True)


def test_a_number_that_lies_near_a_freed_tensor_is_no_use_of_it(x):
    address = torch.empty_like(x).data_ptr()
    assert torch.equal(probe.twice(x, address + (1 << 20)), 2 * x)


def test_the_runtimes_own_memory_can_be_a_tensor(x):
    assert torch.equal(probe.twice_of_blob(x), 2 * x)


def test_a_cube_kernel_beside_pytorchs_headers_runs_on_cube_cores():
    probe.core_types(y := torch.full((32,), -1, dtype=torch.int32, device="npu"))
    assert y[::16].tolist() == [1, 1]


def test_another_stream_must_be_waited_for(x):
    side = torch.npu.Stream()
    with torch.npu.stream(side):
        first, second = probe.twice(x + 1, RIGHT), probe.twice(x, RIGHT)
    expected = 2 * x  # both streams only read it
    with torch.npu.stream(side):
        third = probe.twice(second, RIGHT)
    with pytest.warns(torch_npu.FindingWarning, match="wait_stream"):
        third.cpu()
    with torch.npu.stream(side):
        third = probe.twice(x.clone(), RIGHT)
    torch.npu.current_stream().wait_stream(side)
    assert torch.equal(third, expected) and torch.equal(first, expected + 2)


def test_autograd_calls_kernels_from_its_own_thread(x):
    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(context, x, mode):
            context.mode = mode
            return probe.twice(x, RIGHT)

        @staticmethod
        def backward(context, gradient):
            return probe.twice(gradient.contiguous(), context.mode), None

    Twice.apply(x.requires_grad_(), RIGHT).sum().backward()
    assert x.grad.tolist() == [2] * 64
    assert error_of(Twice.apply(x, OVERRUN).sum().backward).rule == "gm-out-of-bounds"


def test_what_has_no_kernel_here_says_so(x):
    with pytest.raises(NotImplementedError, match="probe::unregistered has no kernel for the npu device"):
        torch.ops.probe.unregistered(x)
    with pytest.raises(RuntimeError, match="Belay does not support .*Abs through aclop"):
        probe.through_aclop(x)


# ---- aclnn. At an alpha of 105, the kernel of Op0 leaves its last element out.


def scale_add(x, z, alpha=0.5, style="right", name="aclnnOp0"):
    probe.scale_add(name, x, torch.ones_like(x), alpha, z, style)
    return z


def test_an_operator_is_called_through_dlsym(x):
    assert torch.equal(scale_add(x[8:], torch.empty(56).npu()), x[8:] / 2 + 1)


@pytest.mark.parametrize(("style", "text"), [("short", "no descriptor"), ("long", "more or fewer arguments")])
def test_a_binding_with_other_arguments_is_told_the_right_ones(x, style, text):
    message = error_of(scale_add, x, torch.empty_like(x), 0.5, style).message
    assert text in message and "it takes x, y, alpha, z" in message


def test_a_float_in_place_of_a_double_is_noticed(x):
    with pytest.warns(torch_npu.FindingWarning, match="seems to be given the float 0.5"):
        assert scale_add(x, torch.empty_like(x), style="float").tolist() == [1] * 64


def test_an_operators_gaps_count_only_in_undefined_memory(x):
    assert scale_add(x, torch.full_like(x, 7), 105)[-2:].tolist() == [62 * 105 + 1, 7]
    z = scale_add(x, torch.empty_like(x), 105)
    assert z[-2].item() == 62 * 105 + 1
    with pytest.warns(
        torch_npu.FindingWarning, match="(?s)scale_add.cpp:.*1 element .* the kernel Op0 has left unwritten"
    ):
        z.cpu()


def test_a_hand_written_interface_gives_its_types(x):
    with pytest.warns(torch_npu.FindingWarning, match="hand-written"):
        assert torch.equal(scale_add(x, torch.empty_like(x), style="float", name="aclnnOp1"), x / 2 + 1)
    assert "are not the OpDef's" in error_of(scale_add, x, torch.empty_like(x), 0.5, "right", "aclnnOp2").message


def test_an_operator_that_does_not_compile_costs_only_its_own_calls(x):
    assert "no_such_name" in error_of(scale_add, x, torch.empty_like(x), 0.5, "right", "aclnnOp3").message
