"""torch.npu. The names are those of torch.cuda."""

from __future__ import annotations

import contextlib
import types
from collections.abc import Iterator
from typing import Any, TypeAlias, cast

import torch

from .._build import device as _C
from .._unsupported import lack_of
from . import amp

Device: TypeAlias = torch.device | str | int | None
__all__ = ["amp"]


def _index_of(device: Device) -> int:
    if isinstance(device, (str, torch.device)) and torch.device(device).type != "npu":
        raise ValueError(f"Expected a npu device, but got: {device}")
    index = torch.device(device).index if isinstance(device, (str, torch.device)) else device
    return current_device() if index is None else index


# ---- Devices. The ids are all the same device.


def is_available() -> bool:
    return True


is_initialized = is_available


def init() -> None:
    """Importing torch_npu has done it."""


_lazy_init = init


def _is_in_bad_fork() -> bool:
    return False


def device_count() -> int:
    return int(_C.device_count())


def current_device() -> int:
    return int(_C.current_device())


def set_device(device: Device) -> None:
    if (index := _index_of(device)) >= 0:
        _C.set_device(index)


@contextlib.contextmanager
def device(device: Device) -> Iterator[None]:
    previous = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(previous)


def get_device_properties(device: Device = None) -> types.SimpleNamespace:
    properties = _C.properties()
    return types.SimpleNamespace(**properties, multi_processor_count=properties["vector_core_num"])


def get_device_name(device: Device = None) -> str:
    return str(get_device_properties().name)


def is_bf16_supported() -> bool:
    return not get_device_name().startswith(("Ascend310P", "Ascend910A", "Ascend910Pro", "Ascend910Prem"))


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


def synchronize(device: Device = None) -> None:
    __tracebackhide__ = True  # for pytest
    _C.synchronize()


# ---- Settings of CANN's built-in operators. Those run on the CPU here, so nothing follows from them.

config = types.SimpleNamespace(allow_internal_format=False)
matmul = types.SimpleNamespace(allow_hf32=False)
conv = types.SimpleNamespace(allow_hf32=False)


def set_compile_mode(jit_compile: bool = False) -> None:
    config.jit_compile = jit_compile


def is_jit_compile_false() -> bool:
    return not getattr(config, "jit_compile", False)


def set_option(option: dict[str, str]) -> None:
    vars(config).update(option)


# ---- Streams and events


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Device = None, priority: int = 0, **known: int) -> Stream:
        named = known or {"device": torch.device("npu", _index_of(device)), "priority": priority}
        return cast(Stream, super().__new__(cls, **named))

    def __init__(self, *_: Any, **__: Any) -> None:
        pass

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        return int(self.stream_id)


Event = torch.Event


def _stream_with(handle: int, device: Device) -> Stream:
    kind = int(torch._C._autograd.DeviceType.PrivateUse1.value)
    return Stream(stream_id=handle, device_index=_index_of(device), device_type=kind)


def current_stream(device: Device = None) -> Stream:
    return _stream_with(_C.current_stream(_index_of(device)), device)


def default_stream(device: Device = None) -> Stream:
    return _stream_with(_C.default_stream(), device)


def set_stream(stream: torch.Stream | None) -> None:
    if stream is not None:
        set_device(stream.device_index)
        _C.set_stream(stream.stream_id, stream.device_index)


@contextlib.contextmanager
def stream(stream: torch.Stream | None) -> Iterator[None]:
    previous = current_stream(None if stream is None else stream.device_index)
    with device(None):
        set_stream(stream)
        try:
            yield
        finally:
            set_stream(previous)


StreamContext = stream


def is_current_stream_capturing() -> bool:
    return False


# ---- Memory. Each tensor counts at its true size.


def empty_cache() -> None:
    _C.empty_cache()


def memory_allocated(device: Device = None) -> int:
    return int(_C.memory_allocated())


def max_memory_allocated(device: Device = None) -> int:
    return int(_C.max_memory_allocated())


def reset_peak_memory_stats(device: Device = None) -> None:
    _C.reset_peak()


def mem_get_info(device: Device = None) -> tuple[int, int]:
    properties = get_device_properties()
    return properties.free_memory, properties.total_memory


memory_reserved, max_memory_reserved = memory_allocated, max_memory_allocated
reset_max_memory_allocated = reset_peak_memory_stats

# ---- Random numbers. They are not the chip's.


def manual_seed(seed: int) -> None:
    _C.manual_seed(int(seed) % 2**64)


def seed() -> None:
    _C.seed()


def initial_seed() -> int:
    return int(_C.initial_seed())


def get_rng_state(device: Device = None) -> torch.Tensor:
    return torch.frombuffer(bytearray(_C.random_state()), dtype=torch.uint8)


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    _C.set_random_state(bytes(new_state.tolist()))


manual_seed_all, seed_all = manual_seed, seed


def __getattr__(name: str) -> Any:
    raise lack_of(f"torch.npu.{name}")
