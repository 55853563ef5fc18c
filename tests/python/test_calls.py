"""Calling an operator: values in and out, and what becomes of its faults."""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import belay
import numpy as np
import projects
import psutil
import pytest
from projects import EXAMPLES, HOST, KERNEL, copy_scale_add, edit, wait_until

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.uniform(-1, 1, (2, 6, 50)).astype(np.float32)


def test_arrays_go_in_and_come_out(scale_add):
    z = scale_add(X, Y, alpha=3.0)
    assert z.dtype == np.float32 and z.flags.writeable
    np.testing.assert_array_equal(z, X * 3 + Y)
    np.testing.assert_array_equal(scale_add(y=Y, x=X), X * 2 + Y)
    assert str(scale_add.signature) == "ScaleAdd(x, y, *, alpha) -> z"


@pytest.mark.parametrize(
    "view",
    [
        np.transpose,
        lambda a: a[::-2, 1::3],
        lambda a: np.broadcast_to(a[0], (4, 50)),
        lambda a: a.astype(">f4"),
        lambda a: a[0, 0],
        lambda a: a[:0],
    ],
)
def test_layout_makes_no_difference(scale_add, view):
    z = scale_add(view(X), view(Y))
    assert z.shape == view(X).shape
    np.testing.assert_array_equal(z, view(X) * np.float32(2) + view(Y))


class Foreign:
    """Speaks only DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def test_dlpack_tensors_are_read_and_filled(scale_add):
    target = np.zeros((6, 50), np.float32).T
    scale_add(Foreign(X.T), Foreign(np.broadcast_to(Y[:, 0], (50, 6))), z=Foreign(target))
    np.testing.assert_array_equal(target, X.T * 2 + Y[:, 0])


def test_plain_numbers_take_the_only_dtype(scale_add):
    np.testing.assert_array_equal(scale_add([1, 2], [0.5, 0.5]), np.float32([2.5, 4.5]))


@pytest.mark.parametrize(
    ("inputs", "named", "message"),
    [
        ((X,), {}, "needs its input y"),
        ((X, Y, X), {}, "takes 2 inputs"),
        ((X, Y), {"beta": 1}, "no input, output or attribute 'beta'"),
        ((X, Y), {"x": X}, "given x twice"),
        ((X, Y), {"alpha": "much"}, "alpha is a float"),
        ((X, Y), {"z": (6, 50)}, "DTYPE:SHAPE"),
        ((X.astype(np.float64), Y), {}, "does not take x=float64"),
        ((X, object()), {}, "not of numbers"),
    ],
)
def test_bad_arguments_are_named(scale_add, inputs, named, message):
    with pytest.raises(belay.InputError, match=message):
        scale_add(*inputs, **named)


def test_bad_projects_and_options_are_named(tmp_path):
    with pytest.raises(belay.InputError, match="no op_host"):
        belay.load(tmp_path)
    with pytest.raises(belay.InputError, match="Ascend0"):
        belay.load(EXAMPLES / "scale_add", soc="Ascend0")
    with pytest.raises(TypeError, match="choose from: op, soc"):
        belay.load(EXAMPLES / "scale_add", chip="Ascend910B1")


def test_tiling_takes_shapes_past_any_memory(scale_add):
    tiling = scale_add.tiling("float32:65536,65536,64", (np.float32, 1 << 38), alpha=0.5)
    assert (tiling.key, tiling.block_dim, len(tiling.data)) == (1, 48, 24)
    assert (tiling.fields["totalLength"], tiling.fields["alpha"]) == (1 << 38, 0.5)
    with pytest.raises(belay.FindingError, match="tiling-refused"):
        scale_add.tiling(X, Y[0])


@pytest.mark.parametrize(
    "expect",
    [
        X * 3 + Y,
        "x * alpha + y",
        {"z": X * 3 + Y},
        lambda y, alpha, x: x * alpha + y,
        lambda a, b: a * 3 + b,
        lambda x, y: {"z": x * 3 + y},
        lambda alpha: X * alpha + Y,
        lambda *inputs, alpha: inputs[0] * alpha + inputs[1],
        lambda a, b, /, alpha=1: a * alpha + b,
    ],
)
def test_each_kind_of_reference_can_pass_and_fail(scale_add, expect):
    assert scale_add.run(X, Y, alpha=3, expect=expect)
    report = scale_add.with_options(fields={"alpha": 4}).run(X, Y, alpha=3, expect=expect)
    assert not report and [each.rule for each in report.findings] == ["output-mismatch"]


def test_a_broken_reference_is_named_with_its_line(scale_add):
    def broken(x):
        return np.reshape(x, 7)

    line = broken.__code__.co_firstlineno + 1
    with pytest.raises(belay.InputError, match=rf"^the reference function fails: ValueError.*test_calls.py:{line}\)"):
        scale_add.run(X, Y, expect=broken)
    with pytest.raises(belay.InputError, match="gives 2 tensors, and 1 are needed"):
        scale_add.run(X, Y, expect=lambda x, y: (x * 2 + y, y))


@pytest.mark.parametrize("expect", [X, lambda x: x])
def test_a_failure_comes_with_a_command_that_repeats_it(scale_add, expect):
    report = scale_add.run(X, Y, expect=expect)
    assert report.command in str(report)
    again = subprocess.run(
        report.command,
        shell=True,
        capture_output=True,
        text=True,
        env={**os.environ, "PATH": f"{belay.PREFIX}/bin:{os.environ['PATH']}", "BELAY_PYTHON": sys.executable},
    )
    assert again.returncode == 1 and report.findings[0].message in again.stdout


def test_results_and_errors_survive_pickling(moody):
    report = moody.run(X, Y, alpha=projects.LOSE_TAIL)
    copy = pickle.loads(pickle.dumps(report))
    assert copy == report and copy.findings[0].rule == "output-unwritten"
    assert pickle.loads(pickle.dumps(belay.FindingError(report))).findings == report.findings


def test_a_crash_and_a_hang_raise_and_the_next_call_works(moody, moody_project):
    with pytest.raises(belay.FindingError, match="null or garbled") as crash:
        moody(X, Y, alpha=projects.CRASH)
    finding = crash.value.findings[0]
    assert "nullptr" in (moody_project / finding.file).read_text().split("\n")[finding.line - 1]
    with pytest.raises(belay.FindingError, match=r"\[hang\]"):
        moody.with_options(timeout=0.5)(X, Y, alpha=projects.HANG)
    np.testing.assert_array_equal(moody(X, Y), X * 2 + Y)


def test_a_warning_warns_unless_it_is_strict_or_ignored(moody):
    with pytest.warns(belay.FindingWarning, match="queue-leak") as caught:
        moody(X, Y, alpha=projects.LEAK)
    assert caught[0].filename == __file__
    with pytest.raises(belay.FindingError, match="queue-leak"):
        moody.with_options(strict=True)(X, Y, alpha=projects.LEAK)
    moody.with_options(strict=True, ignore="queue-leak")(X, Y, alpha=projects.LEAK)


def test_prints_reach_sys_stdout(moody, capsys):
    assert "length 300" in moody.run(X, Y, alpha=projects.PRINT).printed
    assert "length 300" in capsys.readouterr().out
    assert moody.run(X, Y).printed == ""


def test_threads_share_an_operator_and_a_hang_holds_up_no_other(moody):
    moody(X, Y)
    with ThreadPoolExecutor(4) as pool:
        stuck = pool.submit(moody.with_options(timeout=600).run, X, Y, alpha=projects.HANG)
        kernel = wait_until(lambda: busy_kernel(psutil.Process()))
        for alpha, z in enumerate(pool.map(lambda alpha: moody(X, Y, alpha=alpha), range(30))):
            np.testing.assert_array_equal(z, X * np.float32(alpha) + Y)
        assert not stuck.done()
        kernel.parent().kill()
        with pytest.raises(belay.Error, match="own process ended"):
            stuck.result()
    moody(X, Y)


def busy_kernel(ancestor):
    for child in ancestor.children(recursive=True):
        try:
            if child.name() == child.parent().name() == "belay" and child.cpu_times().user > 0.1:
                return child
        except psutil.Error:
            continue
    return None


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("signal", [2, 9])
def test_an_interrupted_or_killed_interpreter_leaves_no_kernel_running(moody_project, signal):
    script = f"""
import belay, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
op = belay.load(sys.argv[1], timeout=600)
try:
    op([1], [1], alpha={projects.HANG})
except KeyboardInterrupt:
    print(op([1], [1]))
"""
    python = psutil.Popen([sys.executable, "-c", script, moody_project], stdout=subprocess.PIPE, text=True)
    kernel = wait_until(lambda: busy_kernel(python))
    python.send_signal(signal)
    assert python.communicate()[0] == ("[3.]\n" if signal == 2 else "")
    wait_until(lambda: has_ended(kernel), 20)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_interpreter_has_its_own_server(scale_add):
    def is_right(alpha):
        return all(np.array_equal(scale_add(X, Y, alpha=alpha), X * alpha + Y) for _ in range(20))

    assert threading.active_count() == 1 and is_right(2)
    if (child := os.fork()) == 0:
        try:
            os._exit(0 if is_right(3) else 1)
        finally:
            os._exit(2)
    assert is_right(4) and os.waitpid(child, 0)[1] == 0 and is_right(5)


def test_edits_take_effect_and_a_wrong_infer_shape_can_be_overridden(tmp_path):
    project = copy_scale_add(tmp_path / "project")
    edit(
        project / HOST,
        "*context->GetOutputShape(0) = *context->GetInputShape(0);",
        "*context->GetOutputShape(0) = {999};",
    )
    op = belay.load(project)
    with pytest.raises(belay.FindingError, match='z="DTYPE:SHAPE" overrides'):
        op(X, Y)
    assert [finding.rule for finding in op.run(X, Y, expect=X).findings] == ["infer-shape-mismatch"]
    np.testing.assert_array_equal(op(X, Y, z=(np.float32, X.shape)), X * 2 + Y)

    edit(project / KERNEL, "AscendC::Add(", "AscendC::Sbu(")
    with pytest.raises(belay.InputError, match="Sbu"):
        op(X, Y, z="float32:300")
    edit(project / KERNEL, "AscendC::Sbu(", "AscendC::Sub(")
    np.testing.assert_array_equal(op(X, Y, z="float32:300"), (X * 2 - Y).ravel())


def test_a_changed_op_def_takes_effect_and_messages_use_pythons_spelling(tmp_path):
    project = copy_scale_add(tmp_path / "project")
    op = belay.load(project)
    op(X, Y, alpha=1)
    edit(project / HOST, 'Attr("alpha")', 'Attr("gain")')
    edit(project / HOST, "context->SetTilingKey(1);", "context->SetTilingKey(1 + context->GetDeterministic());")
    np.testing.assert_array_equal(op(X, Y, gain=3), X * 3 + Y)
    assert [op.with_options(deterministic=on).tiling(X, Y).key for on in (False, True)] == [1, 2]
    with pytest.raises(belay.InputError, match="no input, output or attribute 'alpha'"):
        op(X, Y, alpha=1)
    assert "give expect=" in str(op.run(X, Y))
    with pytest.raises(belay.InputError, match="^ranges= has nothing to do for x"):
        op.with_options(ranges={"x": (0, 1)})(X, Y)
    with pytest.raises(belay.InputError, match="^timeout: '0' is not a number from"):
        op.with_options(timeout=0)(X, Y)


def test_a_profile_has_outputs_an_estimate_and_pictures(scale_add, tmp_path):
    report = scale_add.profile(X, Y, html=tmp_path / "report.html", trace=tmp_path / "trace.json").check()
    np.testing.assert_array_equal(report.outputs["z"], X * 2 + Y)
    page = (tmp_path / "report.html").read_text()
    assert "belay profile" in page and "--input x=float32:6,50 --input y" in page
    assert "Muls" in page and "Muls" in (tmp_path / "trace.json").read_text()
    quick = scale_add.profile(X, Y, timing_only=True)
    assert quick.outputs == {} and quick.estimate["total_us"] == report.estimate["total_us"] > 0


def test_tuning_keeps_what_passes_and_its_best_can_be_run(scale_add):
    tensors = ("float32:400000", "float32:400000")
    report = scale_add.tune(*tensors, vary={"tileLength": [64, 2048, 65536]}).check()
    assert [each.values["tileLength"] for each in report.candidates] == [2048, 64]
    assert [(values, finding.rule) for values, finding in report.rejected] == [({"tileLength": 65536}, "ub-capacity")]
    again = scale_add.with_options(fields=report.candidates[0].values).profile(*tensors)
    assert again.estimate["total_us"] == report.candidates[0].total_us
    assert pickle.loads(pickle.dumps(report)) == report
