"""A pass from Python means what it means on the command line."""

import importlib
import sys
from concurrent.futures import ThreadPoolExecutor

import belay
import numpy as np
import pytest
from projects import KERNEL, copy_scale_add

X, Y = np.random.default_rng(0).uniform(-1, 1, (2, 300)).astype(np.float32)


def test_tolerances_go_by_output_or_by_standard(scale_add):
    def passes(**options):
        return scale_add.with_options(**options).run(X, Y, expect=(2 * X + Y) * np.float32(1.0005)).passed

    assert not passes()
    assert passes(rtol={"z": 1e-3}) and passes(atol={"z": 2e-3}) and passes(standard="vendor")
    assert not passes(standard={"z": "pytorch"})
    with pytest.raises(belay.InputError, match="unknown output 'y2'"):
        passes(atol={"y2": 1})


def test_a_reference_of_only_nan_is_bad_input(scale_add):
    with pytest.raises(belay.InputError, match="every expected value of z is NaN.*ranges="):
        scale_add.run(X, Y, expect=lambda x: np.arccosh(x / 2))


def test_a_sweep_that_ran_nothing_has_not_passed(scale_add):
    with ThreadPoolExecutor(2) as pool:
        report = scale_add.sweep("float32:n", "float32:n", over={"n": "1e8..1e9"}, executor=pool, shards=2)
    assert (report.status, report.complete, bool(report)) == ("error", False, False)
    with pytest.raises(belay.InputError, match="no kernel ran.*memory="):
        report.check()


def test_shards_are_judged_together(scale_add):
    def nan_at_one(x, y, n):
        return 2 * x + y + (np.nan if n == 1 else 0)

    with ThreadPoolExecutor(2) as pool:
        report = scale_add.sweep(
            "float32:n", "float32:n", over={"n": [1, 2]}, expect=nan_at_one, executor=pool, shards=3
        )
    assert (report.status, report.shapes_run, report.shapes_compared) == ("passed", 2, 1)


def test_each_reference_gets_its_own_helper(scale_add, tmp_path, monkeypatch):
    def passes_with(folder, formula):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "golden_helper.py").write_text(f"def golden(x, y):\n    return {formula}\n")
        if sys.path[0] != str(tmp_path / folder):
            monkeypatch.syspath_prepend(tmp_path / folder)
        return scale_add.run(X, Y, expect=lambda x, y: importlib.import_module("golden_helper").golden(x, y)).passed

    assert [passes_with("a", "2 * x + y"), passes_with("b", "x"), passes_with("b", "y + 2 * x")] == [True, False, True]


def test_a_profile_does_not_replace_a_source(tmp_path):
    project = copy_scale_add(tmp_path / "op")
    before = (project / KERNEL).read_text()
    with pytest.raises(belay.InputError, match="would replace"):
        belay.Operator(project).profile(X, Y, html=project / KERNEL)
    assert (project / KERNEL).read_text() == before
