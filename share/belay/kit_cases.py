"""Reads a case of the vendor's operator test kit (TTK), draws its inputs, and calls its golden function.

A case is a row of a CSV file, whose cells are Python values. The scripts are in the operator's tests/assets. Each says
in __golden__, __input__ or __spec__ which of its functions is for which operator.
"""

import ast
import contextlib
import importlib
import json
import math
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Script = dict[str, Any]

DEFAULT_RANGE = (-2, 2)
DTYPES = {"float": "float32", "double": "float64", "half": "float16", "bf16": "bfloat16", "int": "int32"}
# Those that NumPy lacks, and what holds their values if neither ml_dtypes nor en_dtypes has them.
LARGEST = {
    "bfloat16": 3.3895313892515355e38,
    "float8_e4m3fn": 448,
    "float8_e5m2": 57344,
    "float8_e8m0": 2.0**127,
    "float8_e8m0fnu": 2.0**127,
    "hifloat8": 32768,
    "float4_e2m1": 6,
    "float4_e2m1fn": 6,
    "float4_e1m2": 1.75,
}
STAND_INS = {"int4": "int8", "complex32": "complex64", **dict.fromkeys(LARGEST, "float32")}
ML_NAMES = {"float8_e8m0": "float8_e8m0fnu", "float4_e2m1": "float4_e2m1fn"}


class NotRun(Exception):
    """Its text says why this machine, or this SoC, cannot run the case."""


def letters_of(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


def value_of(node: ast.expr) -> Any:
    """As ast.literal_eval, with the names of values that are not finite."""
    if isinstance(node, (ast.Tuple, ast.List)):
        items = [value_of(item) for item in node.elts]
        return items if isinstance(node, ast.List) else tuple(items)
    if isinstance(node, ast.Dict):
        return {value_of(key): value_of(item) for key, item in zip(node.keys, node.values, strict=True) if key}
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -value_of(node.operand)
    if isinstance(node, (ast.Name, ast.Attribute)):
        name = node.id if isinstance(node, ast.Name) else node.attr
        return float(name) if name.lower() in ("inf", "nan") else {"true": True, "false": False}.get(name.lower(), name)
    if isinstance(node, ast.Call) and len(node.args) == 1:
        return float(value_of(node.args[0]))
    return ast.literal_eval(node)


def numpy_dtype(name: str) -> Any:
    if name not in STAND_INS:
        if name not in np.sctypeDict:
            raise NotRun(f"Belay has no tensors of {name}")
        return np.dtype(name)
    for package, its_name in (("ml_dtypes", name), ("en_dtypes", name), ("ml_dtypes", ML_NAMES.get(name, name))):
        with contextlib.suppress(ImportError, AttributeError):
            return np.dtype(getattr(importlib.import_module(package), its_name))
    return np.dtype(STAND_INS[name])


def draw(generator: Any, shape: tuple[int, ...], dtype: str, bounds: Any) -> Any:
    """After the two bounds may come values that must occur."""
    holder = numpy_dtype(dtype)
    given = [*(bounds or ()), None, None]
    low, high = (usual if bound is None else bound for bound, usual in zip(given, DEFAULT_RANGE, strict=False))
    if dtype == "bool":
        least, most = 0.0, 1.0
    elif "int" in dtype:
        least, most = (-8, 7) if dtype == "int4" else (np.iinfo(holder).min, np.iinfo(holder).max)
    else:
        most = LARGEST.get(dtype) or float(np.finfo(holder).max)
        least = 1 / most if "e8m0" in dtype else -most
    is_whole = "int" in dtype or dtype == "bool"

    def held(value: Any) -> Any:
        # A float cannot hold every 64-bit integer.
        number = value if is_whole and isinstance(value, int) else float(value)
        return int(min(max(0 if math.isnan(number) else number, least), most)) if is_whole else number

    low, high = held(low), held(high)
    if is_whole:
        wide = np.uint64 if dtype == "uint64" else np.int64
        values = generator.integers(min(low, high), max(low, high), shape, wide, endpoint=True)
    elif low == high or math.isnan(low) or math.isnan(high):
        values = np.full(shape, low if low == high else math.nan)
    else:
        share = generator.random(shape) + (1j * generator.random(shape) if "complex" in dtype else 0)
        start = max(low, least) * (1 + 1j if "complex" in dtype else 1)
        values = start - max(low, least) * share + min(high, most) * share
    values = np.array(values)
    for index, special in enumerate(each for each in given[2:] if each is not None and values.size):
        values.flat[index % values.size] = held(special)
    return values.astype(holder)


class Case:
    """`described` has the row's cells, the scripts, the seed, the SoC's names and the operator's signature."""

    def __init__(self, described: dict[str, Any], load_script: Callable[[str], Script]) -> None:
        self.described = described
        self.load_script = load_script
        self.attributes = {**(self.cell("attributes") or {})}
        self.inputs = [*self.tensors("input", described["inputs"])]
        self.outputs = [*self.tensors("output", described["outputs"])]

    def cell(self, column: str) -> Any:
        text = self.described["row"].get(column, "").strip()
        try:
            return value_of(ast.parse(text, mode="eval").body) if text else None
        except (SyntaxError, ValueError):
            raise ValueError(f"the cell {column} is not a Python value: {text}") from None

    def item(self, column: str, index: int, member: int | None = None, depth: int = 0) -> Any:
        """The last one stands for all that follow it. `depth` is 1 if an item is a tuple itself."""

        def levels(value: Any) -> int:
            return 1 + max(map(levels, value), default=0) if isinstance(value, (tuple, list)) else 0

        value = self.cell(column)
        for position in (index, member or 0):
            if levels(value) > depth:
                value = value[min(position, len(value) - 1)] if value else None
        return value

    def tensors(self, side: str, parameters: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        # An operator without outputs changes its inputs, and its cases list those again.
        shapes = self.cell(f"{side}_shapes") or () if parameters else ()
        # Older files list a dynamic parameter's tensors among the others.
        dynamic = [at for at, parameter in enumerate(parameters) if parameter["is_dynamic"]]
        spare = len(shapes) - len(parameters) if len(dynamic) == 1 else 0
        if len(shapes) - spare > len(parameters):
            raise ValueError(f"the case has {len(shapes)} {side}s, and the operator has {len(parameters)}")
        for index, shape in enumerate(shapes):
            at = index if spare <= 0 or index < dynamic[0] else max(index - spare, dynamic[0])
            is_list = bool(shape) and isinstance(shape[0], (tuple, list))
            for member, dimensions in enumerate(shape) if is_list else [(None, shape)]:
                dtype = self.item(f"{side}_dtypes", index, member)
                if dimensions is None or dtype is None:
                    continue
                form = self.item(f"{side}_formats", index, member) or "ND"
                original = self.item(f"{side}_ori_shapes", index, member, 1)
                yield {
                    **parameters[at],
                    "at": at,
                    "dtype": DTYPES.get(dtype, dtype),
                    "shape": [*dimensions],
                    "format": form,
                    "ori_shape": [*(original or dimensions)],
                    "ori_format": self.item(f"{side}_ori_formats", index, member) or form,
                    "range": self.item("input_data_ranges", index, member, 1),
                    "tolerance": self.item("precision_tolerances", index, member, 1),
                    "atol": self.item("absolute_precision", index, member),
                    "in_place": (*(self.cell("output_inplace_indexes") or ()), *[None] * len(shapes))[index],
                }

    def function(self, table: str, members: tuple[str, ...]) -> Any:
        wanted = letters_of(self.described["row"]["op_name"])
        for path in self.described["scripts"][table]:
            script = self.load_script(path)
            for key, name in [
                *script.get(table, {}).get("kernel", {}).items(),
                *(script.get("__spec__") or {}).items(),
            ]:
                found = script.get(name) if isinstance(name, str) else name
                if isinstance(found, type):
                    found = next((getattr(found, member) for member in members if hasattr(found, member)), None)
                if letters_of(key) == wanted and callable(found):
                    return found
        return None

    def call(self, function: Any, values: list[Any]) -> list[Any]:
        arguments: list[Any] = [[] if each["is_dynamic"] else None for each in self.described["inputs"]]
        for tensor, array in zip(self.inputs, values, strict=True):
            if tensor["is_dynamic"]:
                arguments[tensor["at"]].append(array)
            else:
                arguments[tensor["at"]] = array
        context = {name: self.described[name] for name in ("full_soc_version", "short_soc_version")}
        for side in ("input", "output"):
            for field in ("dtypes", "formats", "ori_shapes", "ori_formats"):
                context[f"{side}_{field}"] = self.cell(f"{side}_{field}") or self.cell(
                    f"{side}_{field.removeprefix('ori_')}"
                )
        context["input_ranges"] = self.cell("input_data_ranges")
        context["testcase_name"] = self.described["row"].get("testcase_name")
        results = function(*arguments, **{**context, **self.attributes})
        results = results if isinstance(results, (list, tuple)) else [results]
        return [*results]

    def input_values(self) -> list[Any]:
        seed = zlib.crc32(f"{self.described['seed']} {self.described['row'].get('testcase_name')}".encode())
        np.random.seed(seed)
        generator = np.random.default_rng(seed)
        values = []
        for tensor in self.inputs:
            # An input whose values the tiling function reads is among the attributes.
            if tensor["name"] in self.attributes:
                values.append(np.array(self.attributes.pop(tensor["name"]), numpy_dtype(tensor["dtype"])))
            else:
                values.append(draw(generator, tensor["shape"], tensor["dtype"], tensor["range"]))
        if function := self.function("__input__", ("customize_inputs", "input")):
            made = [each for each in flattened(self.call(function, values)) if each is not None]
            values = made if len(made) == len(values) else values  # or it has changed them in place
        for tensor, array in zip(self.inputs, values, strict=True):
            if np.size(array) != math.prod(tensor["shape"]):
                tensor["shape"] = tensor["ori_shape"] = [*np.shape(array)]
        pairs = zip(self.inputs, values, strict=True)
        return [np.asarray(array).astype(numpy_dtype(each["dtype"])).reshape(each["shape"]) for each, array in pairs]

    def expected_values(self, values: list[Any]) -> list[Any]:
        """For each output tensor; None if the function gives none for it."""
        function = self.function("__golden__", ("golden",))
        results = [*flattened(self.call(function, values))] if function else []
        if len(results) > len(self.outputs):  # it has one for each absent output too
            results = [results[tensor["at"]] for tensor in self.outputs]
        return [*results, *[None] * (len(self.outputs) - len(results))]

    def attribute_texts(self) -> dict[str, str]:
        declared = {letters_of(name): name for name in self.described["attributes"]}
        return {
            declared[letters_of(name)]: value if isinstance(value, str) else json.dumps(value)
            for name, value in self.attributes.items()
            if letters_of(name) in declared and value is not None
        }


def flattened(results: list[Any]) -> Iterator[Any]:
    for result in results:
        yield from result if isinstance(result, (list, tuple)) else [result]


def plain(array: Any) -> Any:
    """As a dtype that NumPy has."""
    if hasattr(array, "detach"):
        return plain((array.float() if str(array.dtype).removeprefix("torch.") in LARGEST else array).detach().numpy())
    array = np.asarray(array)
    return array.astype(STAND_INS[array.dtype.name]) if array.dtype.name in STAND_INS else array


def answer(described: dict[str, Any], load_script: Callable[[str], Script]) -> list[Any]:
    """A description in JSON, and then arrays: the inputs, or with "wants_expected" the outputs that it lists."""
    try:
        case = Case(described, load_script)
        arrays = case.input_values()
        reply: dict[str, Any] = {"inputs": case.inputs, "outputs": case.outputs, "attributes": case.attribute_texts()}
        if described["wants_expected"]:
            pairs = zip(case.outputs, case.expected_values(arrays), strict=True)
            known = [(tensor, plain(array)) for tensor, array in pairs if array is not None]
            reply = {"outputs": [tensor for tensor, _ in known]}
            arrays = [each.reshape(to["shape"]) if each.size == math.prod(to["shape"]) else each for to, each in known]
        for tensor in (*case.inputs, *case.outputs):
            tensor["range"] = None  # JSON has no infinity
    except ModuleNotFoundError as failure:
        reply, arrays = {"not_run": f"its script needs the Python module {failure.name}"}, []
    except NotRun as reason:
        reply, arrays = {"not_run": str(reason)}, []
    return [np.frombuffer(json.dumps(reply).encode(), np.uint8), *map(plain, arrays)]
