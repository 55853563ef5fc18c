"""An operator project, and the calls that can be made of it."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, TypeVar

from . import _calls, _judging, _pytorch
from ._calls import Call, Target
from ._errors import Error, FindingError, FindingWarning, InputError, MisfitError
from ._executors import map_in_order
from ._options import Options, PathLike, as_part, settled, spans_of
from ._results import Report, SweepReport, Tiling, TuneReport
from ._signature import Signature

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULT_SHARDS = 8
_Report = TypeVar("_Report", bound=Report)


def load(project: PathLike, **options: Unpack[Options]) -> Operator:
    """Compiles the host side of the project, which is the folder with op_host and op_kernel."""
    op = Operator(project, **options)
    op.signature  # noqa: B018
    return op


class Operator:
    """Like `load`, but compiles nothing until it is used. It follows edits of its sources, and threads may share it.

    Every call takes the inputs by position or by name, and attributes and outputs by name. A tensor is an array, a CPU
    tensor with DLPack, or "DTYPE:SHAPE" for seeded random values. If an input is PyTorch's, so are the outputs. A name
    that Python or the method has taken is written with a _ after it. A pickled operator holds its sources.
    """

    def __init__(self, project: PathLike, **options: Unpack[Options]) -> None:
        self._target = Target(os.path.abspath(project), settled(options))

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._target.options.items())
        return f"belay.Operator({self._target.project!r}{options})"

    def __getstate__(self) -> dict[str, Any]:
        return {"_target": self._target.carried()}

    @property
    def signature(self) -> Signature:
        return _calls.describe(self._target.placed())[0]

    def with_options(self, **options: Unpack[Options]) -> Operator:
        own = {name: value for name, value in self._target.options.items() if name not in options}
        return self._with({**own, **settled(options)})

    def _with(self, options: dict[str, Any]) -> Operator:
        other = Operator(self._target.project)
        other._target = self._target._replace(options=options)
        return other

    def __call__(self, /, *inputs: Any, **named: Any) -> Any:
        """Gives the output, or a tuple of them. An error finding raises FindingError, and a warning warns."""
        __tracebackhide__ = True  # for pytest
        results = [*self._results(Call(inputs, named)).values()]
        return results[0] if len(results) == 1 else tuple(results)

    def _results(self, call: Call) -> dict[str, Any]:
        __tracebackhide__ = True
        report, signature = _calls.run("run", self._target, call)
        _warn(_told(report).check(), stacklevel=4)
        return {each.name: report.outputs.get(each.name) for each in signature.outputs or signature.inputs}

    def run(self, /, *inputs: Any, expect: Any = None, html: PathLike | None = None, **named: Any) -> Report:
        """Gives the findings as values, with the tiling, the inputs, the outputs and the expected values.

        `expect` is an array, a NumPy expression or a function; or a tuple of them, or a dict by output. `html` is a
        page to write, with a map of each mismatch.
        """
        if self._target.options.get("judge"):
            return self.case(*inputs, expect=expect, **named).run()
        call = Call.of(inputs, named, expect)
        return _told(_calls.run("run", self._target, call, keeps_values=True, html=html and as_part(html))[0])

    def tiling(self, /, *inputs: Any, **named: Any) -> Tiling:
        """Calls the tiling function alone. Given "DTYPE:SHAPE", it allocates nothing, so shapes may be huge."""
        __tracebackhide__ = True
        report = _warn(_told(_calls.run("tile", self._target, Call(inputs, named))[0]).check())
        assert report.tiling is not None
        return report.tiling

    def sweep(
        self,
        /,
        *inputs: Any,
        over: Mapping[str, Any],
        expect: Any = None,
        shapes: int | None = None,
        budget: float | None = None,
        memory: int | str | None = None,
        executor: Executor | None = None,
        shards: int | None = None,
        **named: Any,
    ) -> SweepReport:
        """Runs many shapes, and shrinks each failure to the smallest.

        `over` gives each dimension a range, a list, or text such as "1..4e6". Tensors such as "float32:m,2*k" use them.
        An executor gets `shards` tasks, each with the whole `budget` in seconds.
        """
        count = (1 if executor is None else _DEFAULT_SHARDS) if shards is None else shards
        if not over:
            raise InputError('a sweep needs a dimension, such as over={"n": "1..4e6"} with the tensor "float32:n"')
        if count < 1:
            raise InputError(f"shards is {count}, and must be at least 1")
        limits = {"over": spans_of(over), "shapes": shapes, "budget": budget, "memory": memory}
        target = self._target if executor is None else self._target.for_a_worker()
        sweep = functools.partial(_calls.sweep_shard, target, Call.of(inputs, named, expect), **limits)
        tasks = [functools.partial(sweep, shard=(index, count)) for index in range(count)]
        report = SweepReport.from_json(_calls.merge_shards(map_in_order(tasks, executor)))
        return report if "shapes_run" in report.details else report.check()

    def profile(
        self,
        /,
        *inputs: Any,
        expect: Any = None,
        timing_only: bool = False,
        html: PathLike | None = None,
        trace: PathLike | None = None,
        against: Operator | Report | None = None,
        **named: Any,
    ) -> Report:
        """As `run`, with an estimate of the time on the chip. `html` and `trace` are files to write.

        `against` is another version of the operator, or its report. The text then compares the two.
        """
        files = {"html": html and as_part(html), "trace": trace and as_part(trace)}
        call = Call.of(inputs, named, expect)
        report = _told(
            _calls.run("profile", self._target, call, timing_only=bool(timing_only), keeps_values=True, **files)[0]
        )
        if against is None or not report.estimate:
            return report
        if isinstance(against, Operator):
            against = against.profile(*inputs, expect=expect, timing_only=timing_only, **named)
        return _calls.compare(against, report)

    def tune(
        self,
        /,
        *inputs: Any,
        vary: Mapping[str, Any] | None = None,
        vary_macros: Mapping[str, Any] | None = None,
        over: Mapping[str, Any] | None = None,
        derive: Mapping[str, str] | None = None,
        expect: Any = None,
        candidates: int | None = None,
        budget: float | None = None,
        **named: Any,
    ) -> TuneReport:
        """Searches tiling fields, `block_dim`, `tiling_key` and macros for the least estimated time that still passes.

        `vary` gives each field its values, as a sweep's `over` does. `derive` gives formulas for those that follow.
        With `over`, each candidate runs at each of those shapes.
        """
        spans = {"vary": vary, "vary_macros": vary_macros, "over": over}
        search: dict[str, Any] = {name: spans_of(each or {}) for name, each in spans.items()}
        search |= {"derive": derive, "candidates": candidates, "budget": budget}
        return _told(TuneReport.from_json(_calls.tune(self._target, Call.of(inputs, named, expect), **search)))

    def register(self, name: str) -> Any:
        """Makes it PyTorch's operator "NAMESPACE::NAME", and gives that. InferShape gives the shapes for tracing."""
        return _pytorch.register(name, self._target, self._results)

    def case(self, /, *inputs: Any, expect: Any = None, **named: Any) -> Case:
        """The arguments of `run`, kept for `run_batch`."""
        return Case(self._target, Call.of(inputs, named, expect))

    def case_files(self) -> Case:
        """The msopst case files inside the project, as one item for `run_batch`."""
        return Case(self._target, None)


class Case:
    """Something to run later, perhaps elsewhere. A pickled case holds its sources."""

    def __init__(self, target: Target, call: Call | None) -> None:
        self._target = target
        self._call = call

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_target": self._target.carried(with_cases=self._call is None)}

    def for_a_worker(self) -> Case:
        return Case(self._target.for_a_worker(with_cases=self._call is None), self._call)

    def judged(self) -> Case:
        return Case(self._target._replace(options={**self._target.options, "judge": True}), self._call)

    def unreadable(self, failure: Exception) -> Report:
        """The report if its sources cannot be gathered for an executor."""
        return _judging.report_of(self._target, failure, is_candidates=os.path.isdir(self._target.project))

    def run(self) -> Report:
        """What `run` would raise as InputError is a report here."""
        try:
            if self._call is None:
                return _judging.completed(self._target, _calls.run_case_files(self._target))
            return _judging.completed(self._target, _calls.run("run", self._target, self._call, keeps_values=True)[0])
        except FindingError as failure:
            report: Report = failure.report
            return report
        except Error as failure:
            return _judging.report_of(self._target, failure, is_candidates=isinstance(failure, MisfitError))


def _told(report: _Report) -> _Report:
    """Passes on what the operator printed, and raises if it could not be run."""
    __tracebackhide__ = True
    if report.printed:
        print(report.printed, end="", file=sys.stdout)
    return report.check() if report.status == "error" else report


def _warn(report: Report, stacklevel: int = 3) -> Report:
    for finding in report.findings:
        warnings.warn(str(finding), FindingWarning, stacklevel=stacklevel)
    return report
