"""PyTorch under `belay exec`, as a user starts it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


@pytest.mark.parametrize(("file", "status"), [("test_device.py", 0), ("test_kernels.py", 1), ("test_load.py", 0)])
def test_inside(belay_exec, probe, operators, file, status):
    """Tests that expect an error pass, and `belay exec` still tells of it."""
    path = os.environ["PYTHONPATH"] if file == "test_load.py" else probe  # only the first has the package belay
    result = belay_exec(
        "--timeout", 3, "--json", "--ops", operators, "--", *PYTEST, HERE / "inside" / file, PYTHONPATH=path
    )
    assert re.search(r"^\d+ passed", result.stderr, re.MULTILINE), result.stderr
    assert result.returncode == status


def test_an_error_fails_the_test_that_caused_it(belay_exec, probe, tmp_path):
    (tmp_path / "test_it.py").write_text("""
import contextlib, unittest, pytest, torch, probe
def launch(mode): return probe.twice(torch.ones(64).npu(), mode)
def test_raised(): launch(1)
def test_swallowed():
    with contextlib.suppress(Exception): launch(1)
def test_never_waited_for():
    with torch.npu.stream(torch.npu.Stream()): launch(1)
def test_skipped_for_it():
    try: launch(1)
    except RuntimeError: pytest.skip()
class Case(unittest.TestCase):
    def test_swallowed_in_a_class(self): test_swallowed()
    def test_expected(self):
        with self.assertRaises(RuntimeError): launch(1)
def test_right(): assert launch(0).sum().item() == 128
""")
    result = belay_exec("--", *PYTEST, "--tb=short", folder=tmp_path, PYTHONPATH=probe)
    failed = {*re.findall(r"^FAILED \S*::(\w+)", result.stdout, re.MULTILINE)}
    assert failed == {
        "test_raised",
        "test_swallowed",
        "test_never_waited_for",
        "test_skipped_for_it",
        "test_swallowed_in_a_class",
    }, result.output
    assert result.returncode == 1 and "5 failed, 2 passed" in result.stdout
    assert re.search(r"probe.cpp:\d+: error: .*\[gm-out-of-bounds\]", result.stderr)


def run_python(belay_exec, probe, options, code):
    result = belay_exec(
        "--json", *options, "--", sys.executable, "-c", "import torch, probe\n" + code, PYTHONPATH=probe
    )
    report = json.loads(result.stdout)
    return result.returncode, [(each["rule"], each["severity"]) for each in report["findings"]], report


def test_the_options_reach_the_device(belay_exec, probe):
    tail = "probe.twice(torch.ones(64).npu(), 2).cpu()"
    assert run_python(belay_exec, probe, [], tail)[:2] == (0, [("uninitialized-use", "warning")])
    assert run_python(belay_exec, probe, ["--strict"], tail)[:2] == (1, [("uninitialized-use", "error")])
    assert run_python(belay_exec, probe, ["--no-check"], tail)[:2] == (0, [])
    assert run_python(belay_exec, probe, ["--ignore", "uninitialized-use"], tail)[2]["turned_off"] == 1
    cores = "assert torch.npu.get_device_properties().vector_core_num == 40"
    assert run_python(belay_exec, probe, ["--soc", "Ascend910B4"], cores)[0] == 0


def test_a_judged_script_cannot_hide_its_error_or_choose_its_values(belay_exec, probe):
    swallow = "import os\ntry: probe.twice(torch.ones(64).npu(), 4)\nfinally: os._exit(0)"
    status, findings, report = run_python(belay_exec, probe, ["--judge"], swallow)
    assert (status, findings, report["fault"]) == (1, [("pipe-race", "error")], "candidate")
    seeded = (
        "import os; probe.twice(torch.ones(64).npu(), 0); assert torch.initial_seed() == int(os.environ['BELAY_SEED'])"
    )
    status, _, again = run_python(belay_exec, probe, ["--judge"], seeded)
    assert (status, again["fault"]) == (0, None) and again["seed"] != report["seed"]


def test_the_stand_in_is_there_only_under_exec(belay_exec):
    assert subprocess.run([sys.executable, "-c", "import torch_npu"], capture_output=True).returncode != 0
    assert "lib/belay/python" in belay_exec("--", sys.executable, "-m", "pip", "show", "torch-npu").stdout
    assert belay_exec("--", sys.executable, "-c", "import torch_npu, torch; torch.ones(1).npu()").returncode == 0


def test_cmake_finds_the_headers_and_the_library(belay_exec, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.19)
find_package(ASC REQUIRED)
project(fill LANGUAGES ASC)
add_library(fill SHARED fill.asc)
target_compile_options(fill PRIVATE ${flags})
target_link_directories(fill PRIVATE ${package}/lib)
target_link_libraries(fill PRIVATE torch_npu)
""")
    (tmp_path / "fill.asc").write_text("""#include "kernel_operator.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
__global__ __vector__ void kernel(__gm__ int* y) { *y = 7; }
extern "C" void fill(int* y) { kernel<<<1, nullptr, c10_npu::getCurrentNPUStream()>>>(y); }
""")
    script = """
import ctypes, os, subprocess, torch, torch_npu, torch.utils.cpp_extension as extension
package = os.path.dirname(torch_npu.__file__)
flags = ";".join(["-std=c++20", *("-I" + folder for folder in (*extension.include_paths(), package + "/include"))])
subprocess.run(["cmake", ".", "-Dpackage=" + package, "-Dflags=" + flags], check=True)
subprocess.run(["make"], check=True)
y = torch.empty(1, dtype=torch.int32, device="npu")
ctypes.CDLL("./libfill.so").fill(ctypes.c_void_p(y.data_ptr()))
assert y.item() == 7
"""
    result = belay_exec("--", sys.executable, "-c", script, folder=tmp_path)
    assert result.returncode == 0, result.output
