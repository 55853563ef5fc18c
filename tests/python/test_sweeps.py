"""What a sweep finds unasked: values, counts of cores, huge shapes and thresholds. Each fault has a corrected twin."""

import json

import belay
import numpy as np
import pytest
from projects import EXAMPLES, HOST, KERNEL, belay_command, copy_scale_add, edit

FRAME = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void probe({parameters}) {{
  TPipe pipe;
  TBuf<> first, second;
  pipe.InitBuffer(first, 4096);
  pipe.InitBuffer(second, 4096);
  LocalTensor<{element}> a = first.Get<{element}>(), b = second.Get<{element}>();
  GlobalTensor<{element}> x_gm, y_gm;
  x_gm.SetGlobalBuffer(x);
  y_gm.SetGlobalBuffer(y);
{body}
}}
"""
SCALE_ADD = ("float32:n", "float32:n")


def kernel_of(folder, element, numbers, *statements):
    """Every statement waits for the one before."""
    body = "\n".join(f"  {statement}; PipeBarrier<PIPE_ALL>();" for statement in statements)
    source = folder / "probe.asc"
    parameters = f"__gm__ {element}* x, __gm__ {element}* y, {numbers}"
    source.write_text(FRAME.format(parameters=parameters, element=element, body=body))
    return belay.load_kernel(source, soc="Ascend910B1")


def line_with(file, text):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def rules_of(report):
    return [(finding.rule, finding.severity) for finding in report.findings]


def softplus(folder, is_faulty):
    exponent = ["Exp(b, a, count)"] if is_faulty else ["Abs(b, a, count)", "Muls(b, b, half(-1), count)"]
    steps = [*exponent, *([] if is_faulty else ["Exp(b, b, count)"]), "Adds(b, b, half(1), count)", "Ln(b, b, count)"]
    steps += [] if is_faulty else ["Relu(a, a, count)", "Add(b, b, a, count)"]
    return kernel_of(folder, "half", "uint32_t count", "DataCopy(a, x_gm, count)", *steps, "DataCopy(y_gm, b, count)")


@pytest.mark.parametrize("is_faulty", [True, False])
def test_an_overflow_that_needs_large_values_is_a_warning(tmp_path, is_faulty):
    kernel = softplus(tmp_path, is_faulty).with_options(atol=2e-3)
    call = {"count": "n", "blocks": 1, "over": {"n": "16..256:16"}, "expect": "np.logaddexp(0, x)"}
    report = kernel.sweep("float16:n", "float16:n", **call)
    assert report.status == "passed"
    assert rules_of(report) == [("extreme-values", "warning")] * is_faulty
    if is_faulty:
        assert not kernel.with_options(ranges={"x": (-4, 4)}).sweep("float16:n", "float16:n", **call).findings


def test_the_line_that_made_the_first_infinity_is_named(tmp_path):
    x = np.float16([1] * 15 + [12])
    report = softplus(tmp_path, True).run(x, "float16:16", count=16, blocks=1, expect="np.logaddexp(0, x)")
    assert rules_of(report) == [("output-mismatch", "error")]
    assert f"probe.asc:{line_with(tmp_path / 'probe.asc', 'Exp(b')}" in report.text
    assert np.array_equal(report.inputs["x"], x) and report.expected["y"][-1] == pytest.approx(12, abs=0.01)


@pytest.mark.parametrize("start", ["uint32_t start = row * width", "int64_t start = int64_t{row} * width"])
def test_an_offset_that_wraps_is_found_without_the_memory(tmp_path, start):
    row = f"const {start}; DataCopy(a, x_gm[start], 32); PipeBarrier<PIPE_ALL>(); DataCopy(y_gm[row * 32], a, 32)"
    loop = f"for (uint32_t row = 0; row < 8; ++row) {{ {row}; PipeBarrier<PIPE_ALL>(); }}"
    kernel = kernel_of(tmp_path, "uint8_t", "uint32_t width", loop)
    over = {"n": f"32..{2**30}:32"}
    report = kernel.sweep("uint8:8,n", "uint8:8,32", width="n", blocks=1, over=over, memory="1M", shapes=40)
    assert rules_of(report) == [("offset-wraps", "error")] * start.startswith("uint32_t")


def test_a_count_that_wraps_is_found_in_tiling(tmp_path, scale_add):
    huge = (f"float32:{2**31}",) * 2
    assert scale_add.tiling(*huge).fields["totalLength"] == 2**31
    project = copy_scale_add(tmp_path / "op")
    edit(project / "op_host/scale_add_tiling.h", "uint64_t, totalLength", "int32_t, totalLength")
    edit(project / HOST, "set_totalLength(", "set_totalLength((int32_t)")
    with pytest.raises(belay.FindingError, match="tiling-narrowing"):
        belay.load(project).tiling(*huge)


def test_each_count_of_cores_is_swept(tmp_path):
    project = copy_scale_add(tmp_path / "op")
    edit(project / KERNEL, "void Process() {", "void Process() { assert(AscendC::GetBlockNum() == 48);")
    op, call = belay.load(project), {"over": {"n": [100000, 200000]}}
    assert op.with_options(soc="Ascend910B1").sweep(*SCALE_ADD, **call).status == "passed"
    report = op.sweep(*SCALE_ADD, **call)
    assert report.status == "failed" and report.details["findings"][0]["soc"] != "Ascend910B1"


def test_a_threshold_that_only_the_kernel_knows_is_found_and_coverage_is_reported(tmp_path):
    project = copy_scale_add(tmp_path / "op")
    rare = "if (length_ == 31336) --length_;\nif (alpha_ > 7) {\nalpha_ = 7;\n}\n"
    edit(project / KERNEL, "void Process() {", "void Process() {\n" + rare)
    arguments = [
        "sweep",
        project,
        "--dim",
        "n=1..4e6",
        "--soc",
        "Ascend910B1",
        "--expect",
        "z=x*2+y",
        "--attr",
        "alpha=2",
    ]
    done = belay_command(*arguments, "--lcov", tmp_path / "lines.info", "--json")
    assert done.returncode == 1 and json.loads(done.stdout)["findings"][0]["shape"]["n"] >= 31336
    records = (tmp_path / "lines.info").read_text().split("end_of_record")
    (kernel,) = (record.split() for record in records if KERNEL in record)
    assert f"DA:{line_with(project / KERNEL, 'alpha_ = 7')},0" in kernel
    assert f"DA:{line_with(project / KERNEL, 'Muls(')},0" not in kernel
    assert any(HOST in record for record in records)


def test_ranges_and_attributes_follow_dimensions(tmp_path, scale_add):
    def reference(x, y, alpha):
        assert 0 <= x.min() <= x.max() <= len(x) and np.all(np.diff(x) >= 0) and 0.5 <= alpha <= 1.5
        (tmp_path / str(alpha)).touch()
        return x * alpha + y

    op = scale_add.with_options(ranges={"x": "0..n"}, values={"x": "sorted"})
    op.sweep(*SCALE_ADD, alpha="0.5..1.5", over={"n": "1..500"}, shapes=20, expect=reference).check()
    assert len([*tmp_path.iterdir()]) > 5


def test_a_default_sweep_has_zeros_and_ties(scale_add):
    over = {"n": "1..500"}
    for blind_spot in ("x == 0", "x == y", "abs(x) > 2"):
        report = scale_add.sweep(*SCALE_ADD, alpha=1, over=over, shapes=20, expect=f"x + y + ({blind_spot})")
        assert rules_of(report) == [("output-mismatch", "error")], blind_spot


def test_values_have_styles_and_functions(tmp_path, scale_add):
    (tmp_path / "make.py").write_text("import numpy as np\ndef ramp(shape): return np.arange(shape[0])\n")
    op = scale_add.with_options(values={"x": "cumulative", "y": f"{tmp_path / 'make.py'}:ramp"}, ranges={"x": (1, 2)})
    inputs = op.run("float32:50", "float32:50").inputs
    assert np.all(np.diff(inputs["x"]) >= 0) and inputs["x"][-1] == 2 and np.array_equal(inputs["y"], np.arange(50))
    assert len(set(scale_add.with_options(values={"x": "unique"}).run("float32:999", "float32:999").inputs["x"])) == 999


def test_a_right_norm_stays_quiet():
    expect = "x / sqrt(mean(x * x, -1, keepdims=True) + epsilon) * gamma"
    over = {"m": "1..50", "k": "1..3000"}
    report = belay.load(EXAMPLES / "rms_norm").sweep("float32:m,k", "float32:k", over=over, expect=expect, shapes=60)
    assert report.status == "passed" and not report.findings
