"""Many cases, of one project or of many."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor

from ._errors import InputError
from ._executors import map_in_order
from ._operator import Case, Operator
from ._options import PathLike
from ._results import Report


def run_batch(
    items: Iterable[Case | Operator | PathLike], executor: Executor | None = None, *, judge: bool = False
) -> list[Report]:
    """Gives one report for each item, in order. An operator, or a project's path, stands for its case files.

    A project that is missing, does not compile, crashes or hangs costs only its own report. With `judge`, a
    project has no say in its verdict, and each report has its `fault` and its `seed`.
    """
    if isinstance(items, (str, os.PathLike)):
        raise TypeError("run_batch takes a list of projects or cases, not one path")
    cases = [_case_of(item).judged() if judge else _case_of(item) for item in items]
    return map_in_order([case.run if executor is None else _task_for(case) for case in cases], executor)


def _case_of(item: Case | Operator | PathLike) -> Case:
    return item if isinstance(item, Case) else (item if isinstance(item, Operator) else Operator(item)).case_files()


def _task_for(case: Case) -> Callable[[], Report]:
    try:
        return case.for_a_worker().run
    except (InputError, OSError) as failure:
        return functools.partial(copy.copy, case.unreadable(failure))
