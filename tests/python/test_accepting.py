"""Suppression files and rule levels, here and on a worker that cannot see the project."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import belay
import pytest
from projects import LEAK, make_moody

TENSORS = ("float32:64", "float32:64")


def test_a_level_wins_over_strictness(moody):
    assert not moody.with_options(error="queue-leak").run(*TENSORS, alpha=LEAK)
    lowered = moody.with_options(strict=True, warn=["queue-leak"])
    assert lowered.run(*TENSORS, alpha=LEAK).command.endswith("--strict --warn queue-leak")
    assert lowered.run(*TENSORS, alpha=LEAK)
    with pytest.raises(belay.InputError, match="the nearest is queue-leak"):
        moody.with_options(warn="queue-leek").run(*TENSORS)


def test_a_call_writes_a_file_that_later_calls_and_workers_read(tmp_path):
    project = make_moody(tmp_path / "checkout" / "情绪 op")
    accepted = project.parent / "belay.suppressions"
    op = belay.load(project, strict=True)
    writer = op.with_options(write_suppressions=accepted, reason="已知")
    assert not writer.run(*TENSORS, alpha=LEAK)

    report = op.run(*TENSORS, alpha=LEAK).check()
    assert [(each.rule, each.suppression.reason) for each in report.suppressed] == [("queue-leak", "已知")]
    assert [each.stale for each in op.run(*TENSORS).unused_suppressions] == [False]
    assert not op.with_options(suppressions=False).run(*TENSORS, alpha=LEAK)

    found = pickle.dumps(op)
    named = pickle.dumps(op.with_options(suppressions=accepted.rename(accepted.with_name("named"))))
    with ThreadPoolExecutor(1) as executor:
        assert "executor" in belay.run_batch([writer.case(*TENSORS)], executor)[0].error
        shutil.rmtree(project.parent)
        assert belay.run_batch([pickle.loads(named).case(*TENSORS, alpha=LEAK)], executor)[0].suppressed
        swept = pickle.loads(found).sweep(
            "float32:n", "float32:n", alpha=LEAK, over={"n": [8, 64, 72]}, executor=executor, shards=2
        )
    assert [each.suppression.origin for each in swept.check().suppressed] == [str(accepted)]
    assert not swept.unused_suppressions
    assert "findings turned off: 1" in str(swept)
