"""A kernel that is launched directly, in Python and on the command line."""

import json

import belay
import numpy as np
import pytest
from projects import EXAMPLES, belay_command, edit

SOURCE = EXAMPLES / "direct_launch/scale.asc"


@pytest.fixture(scope="module")
def scale():
    return belay.load_kernel(SOURCE, soc="Ascend910B1")


def launch(n, vector_cores):
    blocks = min(n // 8, vector_cores)
    tiling = {"per_core": n // blocks, "factor": 3}
    return {"x": f"float32:{n}", "y": f"float32:{n}", "tiling": tiling, "blocks": blocks}


def test_a_call_fills_its_output(scale):
    x, y = np.arange(2048, dtype=np.float32), np.zeros(2048, np.float32)
    assert np.array_equal(scale(x, y, {"per_core": 256, "factor": 0.5}, blocks=8), x / 2)
    assert np.array_equal(y, x / 2)


def test_the_dtypes_choose_the_template_and_the_expectation_is_checked(scale):
    call = {"per_core": 256, "factor": 2, "blocks": 8}
    assert scale.run("float16:2048", "float16:2048", expect="x * factor", **call).status == "passed"
    assert scale.run("float16:2048", "float16:2048", expect="x", **call).findings[0].rule == "output-mismatch"
    with pytest.raises(belay.Error, match="per_core"):
        scale.run("float16:2048", "float16:2048", factor=2, blocks=8)


def test_a_function_gives_the_arguments_of_each_shape(scale):
    assert scale.sweep(launch, over={"n": "384..38400:384"}, expect="x * 3", shapes=20).check().shapes_run >= 20
    broken = scale.sweep(launch, over={"n": "8..2000:8"}, expect="x * 3", shapes=40)
    assert broken.status == "failed" and broken.details["findings"][0]["shape"] == {"n": 392}


def test_it_is_tuned_and_profiled(scale):
    tensors, call = ("float32:49152",) * 2, {"per_core": 6144, "factor": 2, "blocks": 8}
    tuned = scale.tune(*tensors, vary={"blocks": [8, 48]}, derive={"per_core": "49152/block_dim"}, **call)
    assert tuned.status == "passed" and "1024" in tuned.text
    assert scale.profile(*tensors, **call).estimate


def test_the_command_takes_a_source_as_users_save_it(tmp_path):
    source = tmp_path / "我的 kernel.ASC"
    source.write_bytes(b"\xef\xbb\xbf" + SOURCE.read_bytes().replace(b"\n", b"\r\n"))
    case = ["--input", "x=float32:64", "--output", "y=float32:64", "--attr", "per_core=32", "--attr", "factor=2"]
    case += ["--block-dim", "2", "--expect", "y=2*x", "--json"]
    assert belay_command("run", source, *case).returncode == 0
    edit(source, "DataCopy(output, to, tiling.per_core)", "DataCopy(output, to, tiling.per_core - 8)")
    done = belay_command("run", source, *case)
    assert done.returncode == 1 and json.loads(done.stdout)["findings"][0]["rule"] == "output-unwritten"


def test_a_kernel_takes_the_template_arguments_of_its_launch_and_may_share_a_name(tmp_path):
    (tmp_path / "k.asc").write_text("""#include <stdlib.h>
#include "kernel_operator.h"
template <typename T, int kValue> __global__ __vector__ void fill(__gm__ T* y) { y[0] = kValue; }
__global__ __vector__ void abs(__gm__ half* y) { y[0] = 3; }
template <typename T, int kValue> void start(T* y, int blocks) {
  const int twice = 2 * blocks;
  constexpr int kMore = kValue + 1;
  fill<T, kMore><<<twice, 0, nullptr>>>(y);
}
int main() {
  constexpr int kValue = 5;
  start<int16_t, kValue + 1>(nullptr, 1);
}
""")
    assert belay.load_kernel(tmp_path / "k.asc", "fill")("int16:1", blocks=1) == 7
    assert belay.load_kernel(tmp_path / "k.asc", "abs")("float16:1", blocks=1) == 3
