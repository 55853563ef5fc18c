"""A kernel that a program would launch with <<<>>>, as an operator."""

from __future__ import annotations

import dataclasses
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _calls, _launching, _tensors
from ._errors import InputError, MisfitError
from ._operator import Operator
from ._options import Options, PathLike, as_list, as_part
from ._results import Report, SweepReport, TuneReport
from ._signature import Signature

if TYPE_CHECKING:
    from typing_extensions import Unpack

Launch = Callable[..., Any]


def load_kernel(
    source: PathLike,
    name: str | None = None,
    *,
    outputs: str | Sequence[str] | None = None,
    in_place: str | Sequence[str] = (),
    launch: Launch | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Kernel:
    """Compiles one __global__ function of a source file. `name` chooses it, and may have template arguments.

    `outputs` are the pointers that it writes, and `in_place` those that it reads too. Without either, they are the keys
    of a call's `expect`, or else the last pointer. `launch` gives the arguments of a call that has none. `threads` is
    the size of a SIMT kernel's blocks.
    """
    if not os.path.isfile(source):
        raise InputError(f"there is no source file {os.fspath(source)}; an operator project takes belay.load")
    folder, file = os.path.split(os.path.realpath(source))
    op = Operator(folder, **options)
    own = {"source": as_part(file), "op": name or options.get("op"), "threads": threads}
    op = op._with({**op._target.options, **{key: value for key, value in own.items() if value is not None}})
    kernel = Kernel(op, None if outputs is None else as_list(outputs), as_list(in_place), launch)
    kernel.signature  # noqa: B018
    return kernel


@dataclasses.dataclass(frozen=True)
class Kernel:
    """Every call takes the kernel's own arguments, by position or by name, and `blocks=`.

    A pointer takes an array or "DTYPE:SHAPE", and a struct takes a dict or an object with its fields. In place of all
    that, a call may take one function that gives them from dimensions, as a dict or as a tuple that ends with the
    blocks. Then `sweep` and `tune` take the dimensions from `over`, and the other calls by name.
    """

    _operator: Operator
    _outputs: list[str] | None
    _in_place: list[str]
    _launch: Launch | None

    @property
    def signature(self) -> Signature:
        return self._operator.signature

    def with_options(self, **options: Unpack[Options]) -> Kernel:
        return dataclasses.replace(self, _operator=self._operator.with_options(**options))

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """As an operator's. The arrays that are given for outputs are filled too."""
        __tracebackhide__ = True  # for pytest
        op, values = self._bind(arguments, named, None)
        results = op._results(_calls.Call((), values))
        self._write_back(values, results)
        return next(iter(results.values())) if len(results) == 1 else tuple(results.values())

    def run(self, /, *arguments: Any, **named: Any) -> Report:
        """As an operator's, and so are the others."""
        return self._ask(Operator.run, arguments, named)  # type: ignore[no-any-return]

    def profile(self, /, *arguments: Any, **named: Any) -> Report:
        if isinstance(other := named.get("against"), Kernel):
            same = {key: value for key, value in named.items() if key not in ("against", "html", "trace")}
            named["against"] = other.profile(*arguments, **same)
        return self._ask(Operator.profile, arguments, named)  # type: ignore[no-any-return]

    def sweep(self, /, *arguments: Any, **named: Any) -> SweepReport:
        """A number may also be a formula, such as blocks="min((n + 255) / 256, vector_cores)"."""
        return self._ask(Operator.sweep, arguments, named)  # type: ignore[no-any-return]

    def tune(self, /, *arguments: Any, **named: Any) -> TuneReport:
        """The fields are the kernel's numbers, and `blocks`."""
        for key in named.keys() & {"vary", "derive"}:
            named[key] = {_launching.attribute_for(name): value for name, value in (named[key] or {}).items()}
        return self._ask(Operator.tune, arguments, named)  # type: ignore[no-any-return]

    def _ask(self, method: Callable[..., Any], arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        own = {key: named.pop(key) for key in [*named] if key in inspect.signature(method).parameters}
        op, values = self._bind(arguments, named, own.get("expect"), own.get("over"))
        report = method(op, **own, **values)
        self._write_back(values, getattr(report, "outputs", {}))
        return report

    def _write_back(self, values: Mapping[str, Any], results: Mapping[str, Any]) -> None:
        for name in results.keys() & self._in_place:
            if _tensors.is_tensor(values.get(name)):
                _tensors.fill(values[name], results[name], name)

    def _bind(
        self, arguments: Sequence[Any], named: dict[str, Any], expect: Any, over: Mapping[str, Any] | None = None
    ) -> tuple[Operator, dict[str, Any]]:
        """The operator with each pointer in its role, and the arguments under its names."""
        signature = self.signature
        launch = arguments[0] if len(arguments) == 1 and callable(arguments[0]) else None if arguments else self._launch
        sample = _launching.flattened(signature, () if launch else arguments, {} if launch else named)
        if launch:
            sizes = _launching.first_sizes(over) if over else named
            sample = _launching.arguments_from(launch, signature, sizes, is_sample=bool(over))

        pointers = [each.name for each in (*signature.inputs, *signature.outputs)]
        in_place = [*self._in_place, *(name for name in sample if _launching.is_workspace(name, sample[name]))]
        outputs = [*expect] if self._outputs is None and isinstance(expect, Mapping) else self._outputs
        if outputs is None:
            outputs = [] if self._in_place else [each.name for each in signature.outputs]
        if unknown := {*outputs, *self._in_place} - {*pointers, *in_place[len(self._in_place) :]}:
            raise MisfitError(f"{signature.op} has no pointer {min(unknown)!r}; choose from: {', '.join(pointers)}")
        inputs = [name for name in signature.kernel_parameters if name in in_place or name in {*pointers} - {*outputs}]
        roles = {"input_names": inputs, "output_names": [*{*outputs, *in_place}]}
        op = self._operator._with({**self._operator._target.options, **{key: sorted(roles[key]) for key in roles}})
        if launch and over:
            call = _launching.for_each_shape(launch, signature, [*over], roles)
            return op, {**dict.fromkeys(inputs, "uint8:0"), _calls.LAUNCH: call}
        return op, sample
