"""Sweeps and batches, on executors that lose workers and that cannot see the project."""

import functools
import multiprocessing
import os
import pickle
import shutil
import signal
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import belay
import numpy as np
import projects
import psutil
import pytest
from distributed import Client, LocalCluster
from projects import KERNEL, belay_command, copy_scale_add, edit, wait_until

TENSORS = ("float32:n", "float32:n")


def reference(x, y, alpha):
    return x * alpha + y


@pytest.fixture(scope="module")
def dask():
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


def test_a_sweep_shrinks_a_failure_and_its_shards_agree(moody):
    sweep = functools.partial(moody.sweep, *TENSORS, alpha=projects.LOSE_TAIL, over={"n": range(1, 900)}, shapes=24)
    whole = sweep()
    assert [(each.rule, each.shape) for each in whole.findings] == [
        ("output-unwritten", {"n": projects.FIRST_BAD_LENGTH})
    ]
    with pytest.raises(belay.FindingError, match="smallest found: n=100"):
        whole.check()
    with ThreadPoolExecutor(2) as pool:
        parted = sweep(executor=pool, shards=3)
    assert [(each.message, each.shape) for each in parted.findings] == [
        (each.message, each.shape) for each in whole.findings
    ]


def test_a_sweep_takes_a_function_of_its_dimensions(scale_add):
    sweep = functools.partial(scale_add.sweep, "float32:m,4", "float32:4*m", over={"m": [1, 2, 3]})
    assert sweep(expect=lambda x, y, m: x * 2 + y.reshape(m, 4)).check().shapes_run == 3
    assert sweep(expect=lambda x: x).findings[0].shape == {"m": 1}
    with pytest.raises(belay.InputError, match="no shape or attribute uses the dimension k"):
        scale_add.sweep(*TENSORS, over={"n": [1], "k": [1]})
    with pytest.raises(belay.InputError, match='write "1..100" for a range'):
        scale_add.sweep(*TENSORS, over={"n": (1, 100)})


def test_a_batch_keeps_its_order_and_a_bad_project_costs_one_report(moody, tmp_path):
    broken = copy_scale_add(tmp_path / "broken")
    (broken / "op_host/scale_add.cpp").write_text("oops")
    x = np.arange(5, dtype=np.float32)
    cases = [
        moody.case(x, x, expect=lambda x: 3 * x),
        moody.case(x, x, alpha=projects.CRASH),
        belay.Operator(broken).case(x, x),
        tmp_path / "absent",
        moody.case(x, x, alpha=projects.PRINT),
    ]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for reports in (belay.run_batch(cases), belay.run_batch(cases, pool)):
            assert [each.status for each in reports] == ["passed", "failed", "error", "error", "passed"]
            np.testing.assert_array_equal(reports[0].outputs["z"], 3 * x)
            assert "oops" in reports[2].error and "absent" in reports[3].error and "length 5" in reports[4].printed


class Elsewhere(Executor):
    """Runs each task after a journey, by the end of which the folder is gone."""

    def __init__(self, folder):
        self.folder = folder

    def submit(self, *task):
        pickled = pickle.dumps(task)
        shutil.rmtree(self.folder, ignore_errors=True)
        function, argument = pickle.loads(pickled)
        future = Future()
        future.set_result(function(argument))
        return future


def test_tasks_carry_sources_headers_from_outside_and_case_files(tmp_path):
    home = tmp_path / "home"
    project = home / "my_add"
    assert belay_command("new", project).returncode == 0
    (home / "common").mkdir()
    (home / "common/near.h").write_text("#include <far.h>\n")
    (home / "elsewhere").mkdir()
    (home / "elsewhere/far.h").write_text("#define Add Sub\n")
    edit(project / "op_kernel/my_add.cpp", "constexpr", '#include "../../common/near.h"\nconstexpr')
    op = belay.Operator(project, include_dirs=home / "elsewhere")
    pickled = pickle.dumps(op)

    cases, one = belay.run_batch([op, op.case(np.float32([5]), np.float32([3]))], Elsewhere(home))
    assert not home.exists() and one.outputs["z"] == 2
    assert [each["status"] for each in cases.details["cases"]] == ["failed", "failed"]
    assert cases.details["cases"][0]["file"] == str(project / "tests/my_add_cases.json")
    assert pickle.loads(pickled).sweep(*TENSORS, over={"n": [1, 9]}, expect=np.subtract).check().shapes_run >= 2


def test_tasks_carry_what_cmake_has_read(tmp_path):
    home = tmp_path / "home"
    project = copy_scale_add(home / "ops/scale_add")
    (home / "empty").mkdir()
    (home / "CMakeLists.txt").write_text("project(ops)\ninclude(flags.cmake)\nadd_subdirectory(ops/scale_add)\n")
    (home / "flags.cmake").write_text("if(EXISTS ${CMAKE_SOURCE_DIR}/empty)\nset(FLAGS -D${ONE})\nendif()\n")
    (home / "CMakePresets.json").write_text(
        '{"version": 3, "configurePresets": [{"name": "default", "cacheVariables": {"ONE": "COMBINE=Sub"}}]}'
    )
    (project / "CMakeLists.txt").write_text("add_ops_compile_options(ALL OPTIONS ${FLAGS})\n")
    edit(project / KERNEL, "AscendC::Add(", "AscendC::COMBINE(")
    (report,) = belay.run_batch([belay.Operator(project).case([5], [3])], Elsewhere(home))
    assert not home.exists() and not report.findings and report.outputs["z"] == 7


def test_a_task_runs_the_sources_as_they_were_when_it_left(tmp_path):
    project = copy_scale_add(tmp_path / "project")
    pickled = pickle.dumps(belay.Operator(project).case([5], [3]))
    edit(project / KERNEL, "AscendC::Add(", "AscendC::Sub(")
    assert pickle.loads(pickled).run().outputs["z"] == 13


def gated(gate, length):
    """A reference that, the first time it meets this length, names its process and waits to be killed."""

    def expect(x, y, alpha):
        if x.size == length and not gate.exists():
            (part := gate.with_suffix(".part")).write_text(str(os.getpid()))
            part.rename(gate)
            signal.pause()
        return reference(x, y, alpha)

    return expect


def with_a_worker_killed(dask, gate, work):
    dask.wait_for_workers(2)
    workers = set(dask.run(os.getpid).values())
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work, dask.get_executor())
        wait_until(lambda: gate.exists() or result.done())
        assert gate.exists(), result.result()
        (victim,) = [each for each in psutil.Process(int(gate.read_text())).parents() if each.pid in workers]
        victim.kill()
        return result.result()


def test_dask_loses_no_case_of_a_batch_with_a_worker(dask, scale_add, tmp_path):
    expect = gated(tmp_path / "gate", 9)
    cases = [scale_add.case(f"float32:{n}", f"float32:{n}", expect=expect) for n in [*range(1, 17), 3]]
    reports = with_a_worker_killed(dask, tmp_path / "gate", functools.partial(belay.run_batch, cases))
    assert [each.check().outputs["z"].size for each in reports] == [*range(1, 17), 3]


def test_dask_counts_each_shape_of_a_sweep_once_though_a_worker_dies(dask, scale_add, tmp_path):
    def sweep(executor):
        expect = gated(tmp_path / "gate", 23)
        return scale_add.sweep(*TENSORS, over={"n": range(1, 41)}, expect=expect, executor=executor, shards=4)

    report = with_a_worker_killed(dask, tmp_path / "gate", sweep).check()
    assert (report.shapes_run, report.keys_reached, report.complete) == (40, {1: 40}, True)
