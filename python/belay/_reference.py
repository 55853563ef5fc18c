"""A Python function as the source of expected values. It travels to the Python that Belay starts for expressions."""

from __future__ import annotations

import contextlib
import inspect
import keyword
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import cloudpickle

from ._errors import InputError

_registry_lock = threading.Lock()


@contextlib.contextmanager
def _by_value(function: Any) -> Iterator[None]:
    """The author's own module, such as a test file, may be nowhere on the machine that calls the function."""
    module = inspect.getmodule(getattr(function, "func", function))
    file = getattr(module, "__file__", None)
    with _registry_lock, contextlib.ExitStack() as stack:
        is_installed = file is None or "-packages/" in file or file.startswith(f"{sys.base_prefix}/lib")
        if module and not is_installed and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


class Reference:
    def __init__(self, function: Callable[..., Any], inner: Callable[..., Any] | None = None) -> None:
        """`inner` is the author's own function, if `function` only wraps it."""
        try:
            with _by_value(inner or function):
                self._pickled: bytes = cloudpickle.dumps(function)
        except (pickle.PicklingError, TypeError) as failure:
            raise InputError(f"the reference runs in another process, and cannot be pickled: {failure}") from None
        self._search_path = list(sys.path)
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:  # a ufunc, or another function in C
            parameters = [inspect.Parameter("inputs", inspect.Parameter.VAR_POSITIONAL)]
        self._takes_unnamed = any(each.kind in (each.VAR_POSITIONAL, each.POSITIONAL_ONLY) for each in parameters)
        named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
        self._names = [each.name for each in named]
        self._by_position = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        self._required = [each.name for each in named if each.default is each.empty]

    def pickled(self, outputs: dict[str, int] | None) -> bytes:
        """A function that gives a flat list. `outputs` has the count of tensors in each output that it stands for.

        Without them, it gives whatever the function does.
        """
        return bytes(cloudpickle.dumps(_caller(self._pickled, self._search_path, outputs)))

    def arguments(self, inputs: Mapping[str, bool], others: Sequence[str], by_position: int = 0) -> str:
        """`inputs` tells which are present; `others` are attributes and dimensions.

        Parameters are filled by name. If that leaves one out, the inputs go by position. So do the first `by_position`.
        """
        values = {_identifier(name): _identifier(name) for name in others}
        tensors = {_identifier(name): _identifier(name) if present else "None" for name, present in inputs.items()}
        names = {name: name if name in values | tensors else name.removesuffix("_") for name in self._names}
        known = {name: (values | tensors)[meant] for name, meant in names.items() if meant in values | tensors}
        positional: list[str] = []
        if by_position:
            named = [f"{name}={text}" for name, text in known.items() if name not in self._by_position[:by_position]]
            return ", ".join([*[*tensors.values()][:by_position], *named])
        has_room = self._takes_unnamed or len(known) < len(names)
        if set(self._required) - known.keys() or (has_room and not tensors.keys() & names.values()):
            positional = [*tensors.values()] if self._takes_unnamed or self._required or not known else []
            while positional[-1:] == ["None"]:
                positional.pop()
            known = {name: text for name, text in known.items() if name not in self._by_position[: len(positional)]}
        return ", ".join([*positional, *(f"{name}={text}" for name, text in known.items())])


def _identifier(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def _caller(pickled: bytes, search_path: list[str], outputs: dict[str, int] | None) -> Callable[..., Any]:
    def call(*positional: Any, **named: Any) -> Any:
        import pickle
        import sys

        sys.modules["__main__"].IMPORTS.use(search_path)
        results = pickle.loads(pickled)(*positional, **named)
        if outputs is None:
            return results
        if isinstance(results, dict):
            results = [results[name] for name in outputs]
        results = results if isinstance(results, (tuple, list)) else [results]
        tensors = [tensor for result in results for tensor in (result if isinstance(result, list) else [result])]
        if len(tensors) != sum(outputs.values()):
            count = sum(outputs.values())
            raise ValueError(f"it gives {len(tensors)} tensors, and {count} are needed for {[*outputs]}")
        return tensors

    return call
