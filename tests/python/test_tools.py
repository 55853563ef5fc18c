"""Belay beside an engineer's other tools: a project's own build, gdb, clangd, a browser, and a file that is saved."""

import json
import re
import shutil
import subprocess
import sys

import belay
import pytest
from projects import EXAMPLES, HOST, KERNEL, belay_command, copy_scale_add, edit, wait_until

CASE = ["--input", "x=float32:5", "--input", "y=float32:5", "--attr", "alpha=2"]


def test_a_new_project_builds_and_installs_by_its_own_script(tmp_path):
    assert belay_command("new", "my_add", cwd=tmp_path).returncode == 0
    project = tmp_path / "my_add"
    script = f"bash build.sh && ./build_out/custom_opp_*.run --install-path='{tmp_path}/opp'"
    done = belay_command("exec", "--", "bash", "-c", script, cwd=project)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "aclnnMyAdd" in (tmp_path / "opp/vendors/customize/op_api/include/aclnn_my_add.h").read_text()
    edit(project / "op_kernel/my_add.cpp", "constexpr", "no_such_type oops; constexpr")
    broken = belay_command("exec", "--", "bash", "build.sh", cwd=project)
    assert broken.returncode != 0 and "no_such_type" in broken.stdout + broken.stderr


def test_the_cann_like_include_folder_needs_no_other(tmp_path):
    (tmp_path / "one.cpp").write_text('#include "acl/acl.h"\n#include "register/op_def_registry.h"\n')
    script = 'c++ -std=c++17 -fsyntax-only -I "$ASCEND_HOME_PATH/include" one.cpp'
    done = belay_command(
        "exec", "--", "env", "-u", "CPATH", "-u", "CPLUS_INCLUDE_PATH", "sh", "-c", script, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("template", ["row-wise", "matmul"])
def test_a_template_passes_its_own_cases(tmp_path, template):
    assert belay_command("new", "my_op", "--template", template, cwd=tmp_path).returncode == 0
    done = belay_command("test", "my_op", cwd=tmp_path)
    assert done.returncode == 0 and "1 passed" in done.stdout


def test_gdb_prints_values_and_steps_over_our_headers(tmp_path):
    project = copy_scale_add(tmp_path / "op")
    edit(project / KERNEL, "    AscendC::Muls(", "half small = 0.25f; bfloat16_t wide = 96.0f;\n    AscendC::Muls(")
    line = next(n for n, text in enumerate((project / KERNEL).read_text().splitlines(), 1) if "Muls(" in text)
    commands = [f"break {KERNEL}:{line}", "run", "print small", "print xLocal", "print xGm_", "print xQueue_"]
    commands += ["print wide", "step"]
    options = [word for command in commands for word in ("-ex", command)]
    shown = belay_command("gdb", "-batch", *options, "--", "run", project, *CASE, "--values", "x=np.arange(5)").stdout
    assert "$1 = 0.25\n" in shown and "$5 = 96\n" in shown
    assert re.search(r"\$2 = LocalTensor .*\{0, 1, 2, 3, 4, <undefined> <repeats \d+ times>\}", shown)
    assert "$3 = GlobalTensor of 5 = {0, 1, 2, 3, 4}" in shown
    assert re.search(r"\$4 = queue with 0 enqueued = .*held.*free", shown)
    assert shown.splitlines()[-1].startswith(f"{line + 1}\t")


def test_clangd_finds_no_error_but_a_real_one(tmp_path):
    for name in ("scale_add", "reg_softmax", "direct_launch"):
        shutil.copytree(EXAMPLES / name, tmp_path / name)
    other = {"directory": "/", "file": "/other.cpp", "command": "c++ -c /other.cpp"}
    (tmp_path / "compile_commands.json").write_text(json.dumps([other]))
    assert belay_command("compile-commands", tmp_path).returncode == 0
    *entries, kept = json.loads((tmp_path / "compile_commands.json").read_text())
    assert kept == other and len(entries) == 5

    def errors_in(file):
        command = [shutil.which("clangd-22") or "clangd", f"--check={file}", "--check-lines=1"]
        return re.findall("^E.*", subprocess.run(command, capture_output=True, text=True).stderr, re.MULTILINE)

    assert not [error for entry in entries for error in errors_in(entry["file"])]
    edit(tmp_path / "scale_add" / KERNEL, "Muls(zLocal", "Muls(zLokal")
    assert "zLokal" in errors_in(tmp_path / "scale_add" / KERNEL)[0]


def test_watch_runs_again_when_a_source_is_saved(tmp_path):
    project, log = copy_scale_add(tmp_path / "op"), tmp_path / "log"
    command = [sys.executable, "-c", "import belay_launcher; belay_launcher.main()", "run", project, *CASE]
    with log.open("w") as out, subprocess.Popen([*command, "--expect", "z=2*x+y", "--watch"], stdout=out) as watching:
        try:
            wait_until(lambda: "PASSED" in log.read_text())
            edit(project / KERNEL, "AscendC::Add(", "AscendC::Sub(")
            wait_until(lambda: "output-mismatch" in log.read_text())
        finally:
            watching.terminate()


def test_an_expectation_may_be_a_function_in_a_file(tmp_path):
    script = tmp_path / "参考 file.py"
    script.write_bytes(
        b"\xef\xbb\xbfdef right(x, y, alpha):\r\n return x * alpha + y\r\ndef wrong(x, y):\r\n return x\r\n"
    )
    statuses = [
        belay_command("run", EXAMPLES / "scale_add", *CASE, "--expect", expectation).returncode
        for expectation in (f"{script}:right", f"z={script}:right", f"{script}:wrong", f"{script}:missing")
    ]
    assert statuses == [0, 0, 1, 2]


def test_a_mismatch_is_drawn_with_its_cores(tmp_path, scale_add):
    page = tmp_path / "map.html"
    scale_add.run("float32:64,500", "float32:64,500", alpha=1, expect="x + y + (np.arange(500) == 7)", html=page)
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", "--dump-dom", page.as_uri()]
    drawn = re.sub(
        "<script.*?</script>", "", subprocess.run(browser, capture_output=True, text=True).stdout, flags=re.S
    )
    assert "<canvas" in drawn and "differs in 64 of 32000" in drawn


def test_tune_varies_macros_and_keys_over_shapes(tmp_path):
    project = copy_scale_add(tmp_path / "op")
    edit(project / KERNEL, "AscendC::PipeBarrier<PIPE_V>();", "AscendC::PipeBarrier<BARRIER>();")
    op = belay.load(project, defines={"BARRIER": "PIPE_ALL"}, soc="Ascend910B1")
    spans = {"vary_macros": {"BARRIER": ["PIPE_ALL", "PIPE_V"]}, "vary": {"tiling_key": [1, 9]}}
    report = op.tune("float32:n", "float32:n", over={"n": [200000, 400000]}, **spans)
    assert [each.values["BARRIER"] for each in report.candidates if "BARRIER" in each.values] == ["PIPE_V", "PIPE_ALL"]
    assert {values["tiling_key"] for values, _ in report.rejected} == {9}


def test_profile_compares_two_versions(tmp_path):
    project = copy_scale_add(tmp_path / "op")
    case = ["--input", "x=float32:400000", "--input", "y=float32:400000"]
    (tmp_path / "before.json").write_text(belay_command("profile", project, *case, "--json").stdout)
    edit(project / HOST, "GetCoreNumAiv()", "GetCoreNumAiv() / 8")
    for before in (EXAMPLES / "scale_add", tmp_path / "before.json"):
        done = belay_command("profile", project, *case, "--against", before)
        assert done.returncode == 0 and re.search(r"total .* \+\d+%", done.stdout), done.stdout + done.stderr


def test_a_project_with_its_own_layout_builds_as_a_library(tmp_path):
    for name, source in {"host.cpp": HOST, "scale_add_tiling.h": "op_host/scale_add_tiling.h", "k.cpp": KERNEL}.items():
        shutil.copy(EXAMPLES / "scale_add" / source, tmp_path / name)
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.16)
project(flat)
find_package(ASC REQUIRED)
npu_op_package(mine TYPE STATIC)
npu_op_library(cust_optiling TILING host.cpp)
npu_op_kernel_sources(kernels OP_TYPE ScaleAdd KERNEL_FILE k.cpp)
npu_op_kernel_library(kernels SRC_BASE . TILING_LIBRARY cust_optiling)
""")
    script = "cmake -B build && cmake --build build && cmake --install build --prefix installed"
    done = belay_command("exec", "--", "sh", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "installed/include/aclnn_scale_add.h").exists()
    assert belay_command("run", tmp_path, *CASE, "--expect", "z=2*x+y", "--strict").returncode == 0
