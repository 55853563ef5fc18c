"""A plugin for pytest under `belay exec`. An error in a kernel fails the test that caused it.

That holds if the test never waits for the kernel, or catches the exception without saying that it expects one.
"""

from __future__ import annotations

import sys
from collections.abc import Generator
from typing import Any

import pytest

_patch = pytest.MonkeyPatch()


def _raised() -> list[BaseException]:
    """Tests without PyTorch do not import it."""
    findings = sys.modules.get("torch_npu._findings")
    return [] if findings is None else list(findings.raised)


def pytest_configure() -> None:
    fill = pytest.ExceptionInfo.fill_unfilled

    # pytest.raises calls this with what it has caught.
    def note_expected(self: Any, caught: Any) -> None:
        if caught[1] in _raised():
            sys.modules["torch_npu._findings"].raised.remove(caught[1])
        fill(self, caught)

    _patch.setattr(pytest.ExceptionInfo, "fill_unfilled", note_expected)


def pytest_unconfigure() -> None:
    _patch.undo()


def _wait_for_kernels() -> None:
    __tracebackhide__ = True
    if npu := sys.modules.get("torch_npu.npu"):
        npu.synchronize()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    """After each of a test's three phases."""
    late = pytest.CallInfo.from_call(_wait_for_kernels, call.when).excinfo
    # unittest's assertRaises takes the traceback off what it expects.
    errors = [error for error in _raised() if error.__traceback__ is not None]
    if late or errors:
        sys.modules["torch_npu._findings"].raised.clear()
        has_failed = call.excinfo is not None and not call.excinfo.errisinstance(pytest.skip.Exception)
        if not has_failed:
            call.excinfo = pytest.ExceptionInfo.from_exception(errors[0]) if errors else late
    yield
