from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import TypeVar

T = TypeVar("T")


class _Opaque:
    """Dask looks inside the containers and partials that it is given, and rebuilds them."""

    def __init__(self, task: Callable[[], object]) -> None:
        self.task = task


def _carry_out(wrapped: _Opaque) -> object:
    return wrapped.task()


def map_in_order(tasks: Sequence[Callable[[], T]], executor: Executor | None) -> list[T]:
    """A task has no effect but its result, so one that an executor runs again after losing a worker counts once."""
    if executor is None:
        return [task() for task in tasks]
    futures: list[Future[T]] = []
    try:
        for task in tasks:
            futures.append(executor.submit(_carry_out, _Opaque(task)))  # type: ignore[arg-type]
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
