"""Grading operators that others wrote."""

import subprocess
import sys

import belay
import numpy as np
import projects
from distributed import LocalCluster
from projects import EXAMPLES, HOST, KERNEL, copy_scale_add, edit

TENSORS = {"x": "float32:200", "y": "float32:200"}


def reference(x, y, alpha):
    return x * alpha + y


def test_each_report_says_whose_fault_it_is(moody, tmp_path):
    def failing_reference(x):
        raise ValueError("the grader's mistake")

    broken = copy_scale_add(tmp_path / "broken")
    (broken / HOST).write_text("oops")
    renamed = copy_scale_add(tmp_path / "renamed")
    edit(renamed / HOST, 'Attr("alpha")', 'Attr("beta")')
    cases = {
        (True, None): [moody.case(**TENSORS, alpha=1.0, expect=reference)],
        (False, "candidate"): [
            moody.case(**TENSORS, alpha=projects.LOSE_TAIL, expect=reference),
            moody.case(**TENSORS, alpha=projects.CRASH, expect=reference),
            moody.with_options(timeout=0.3).case(**TENSORS, alpha=projects.HANG, expect=reference),
            moody.case("float16:8", "float16:8", alpha=1.0, expect=reference),
            moody.case(**TENSORS, alpha=1.0, expect=lambda x, y: (x + y)[:100]),
            moody.case(**TENSORS, alpha=1.0, expect=lambda x, y: (x + y, x)),
            moody.case(**TENSORS, alpha=1.0, expect=lambda x, y: (x + y).astype(np.int32)),
            belay.Operator(broken).case(**TENSORS, alpha=1.0, expect=reference),
            belay.Operator(renamed).case(**TENSORS, alpha=1.0, expect=reference),
        ],
        (False, "harness"): [
            moody.case(**TENSORS, alpha=1.0),
            moody.case(**TENSORS, alpha=1.0, expect=failing_reference),
            belay.Operator(tmp_path / "absent").case(**TENSORS, expect=reference),
        ],
    }
    for verdict, items in cases.items():
        reports = belay.run_batch(items, judge=True)
        assert [(each.passed, each.fault) for each in reports] == [verdict] * len(items), "\n".join(map(str, reports))


def test_a_seed_is_fresh_and_repeats_its_values(scale_add):
    first, second = belay.run_batch([scale_add.case(**TENSORS, alpha=1.0, expect=reference)] * 2, judge=True)
    assert first.seed != second.seed and not np.array_equal(first.outputs["z"], second.outputs["z"])
    again = scale_add.with_options(seed=first.seed).run(**TENSORS, alpha=1.0)
    assert np.array_equal(again.outputs["z"], first.outputs["z"]) and again.fault is None


def test_the_example_grades_a_folder(tmp_path):
    copy_scale_add(tmp_path / "good")
    edit(copy_scale_add(tmp_path / "minus 减") / KERNEL, "AscendC::Add(", "AscendC::Sub(")
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        command = [sys.executable, EXAMPLES / "grading/grade.py", tmp_path, cluster.scheduler_address]
        good, wrong = subprocess.check_output(command, text=True).splitlines()
    assert good == "good: right" and wrong.startswith("minus 减: wrong (output-mismatch, seed ")
