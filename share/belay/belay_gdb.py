"""Makes gdb print tensors, queues and halves as values, and step over Belay's headers. `belay gdb` loads it.

src/kernel/debugger_view.h describes what it reads.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import gdb
import gdb.printing

UNDEFINED = "<undefined>"
UNSIZED_ELEMENTS = 16
MOST_READ_ELEMENTS = 8192
MOST_LOCAL_BYTES = 1 << 20
NO_SIZE = 2**64 - 1
REPEATS = 10
BLOCK_BYTES = 32
BFLOAT16_FORMAT = "Format<8, 7>"  # debug information has no aliases in a template's name
# The place of each position's memory among the cube's. The others are in UB.
CUBE_MEMORIES = {"A1": 0, "B1": 0, "C1": 0, "TSCM": 0, "A2": 1, "B2": 2, "CO1": 3, "C2": 4, "C2PIPE2GM": 5}


class Layout(NamedTuple):
    view_count: int
    view_bytes: int
    queue_bytes: int
    first_slot: int
    slot_count: int
    entries: int
    entry_bytes: int
    entry_view: int
    slot_bytes: int
    slot_view: int
    slot_state: int
    loud_word: int


class Core(NamedTuple):
    stack: int
    unified: int
    cube_memories: int
    block_states: int
    bit_words: int
    queues: int
    slots: int


def read(address: int, codes: str) -> tuple[Any, ...]:
    return struct.unpack(codes, gdb.selected_inferior().read_memory(address, struct.calcsize(codes)))


def words_at(symbol: str, offset: int, count: int) -> tuple[int, ...]:
    return read(int(gdb.parse_and_eval(f"(unsigned long)&{symbol}")) + offset, f"{count}Q")


def layout() -> Layout:
    return Layout(*words_at("belay_debugger_layout", 0, len(Layout._fields)))


def selected_core() -> Core | None:
    """The one whose stack holds the selected frame."""
    most_stack_bytes = 8 << 20
    pointer = int(gdb.selected_frame().read_register("sp"))
    width = layout().view_bytes // 8
    words = words_at("belay_debugger_views", 0, layout().view_count * width)
    cores = (Core(*words[at : at + width]) for at in range(0, len(words), width))
    return min((core for core in cores if 0 <= core.stack - pointer < most_stack_bytes), default=None)


def is_undefined(core: Core, offset: int, size: int) -> bool:
    (state,) = read(core.block_states + offset // BLOCK_BYTES * 2, "H") if core.block_states else (0,)
    if state <= 1 or state % 2 == 0:
        return bool(state > 1)
    return any(read(read(core.bit_words, "Q")[0] + offset, f"{size}B"))


def has_loud_pattern(address: int, size: int) -> bool:
    """A whole word has to show it, since one byte or two may well do so by chance."""
    words = read(address - address % 4, f"{max(size // 4, 1)}I")
    return all(word == layout().loud_word for word in words)


def element_type(tensor: gdb.Value) -> gdb.Type:
    """A trait names its element first."""
    element = tensor.type.strip_typedefs().template_argument(0).strip_typedefs()
    return element.template_argument(0) if "TensorTrait" in str(element) else element


def element_at(address: int, element: gdb.Type) -> Any:
    value = gdb.Value(address).cast(element.pointer()).dereference()
    is_byte = element.sizeof == 1 and element.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR)
    return int(value) if is_byte else value


def listed(count: int, values: Iterator[str]) -> str:
    """As gdb lists an array, within its limit `print elements`."""
    limit = gdb.parameter("print elements") or count
    runs: list[list[Any]] = []
    shown = 0
    for value in values:
        if runs and runs[-1][0] == value:
            runs[-1][1] += 1
        elif sum(1 if times > REPEATS else times for _, times in runs) < limit:
            runs.append([value, 1])
        else:
            break
        shown += 1
    parts = [
        f"{value} <repeats {times} times>" if times > REPEATS else ", ".join([value] * times) for value, times in runs
    ]
    return "{" + ", ".join(parts) + ("..." if shown < count else "") + "}"


class HalfPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        bits = int(self.value["bits_"])
        if BFLOAT16_FORMAT in str(self.value.type.strip_typedefs()):
            return f"{struct.unpack('f', struct.pack('I', bits << 16))[0]:.4g}"
        return f"{struct.unpack('e', struct.pack('H', bits))[0]:.5g}"


class LocalTensorPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        place, element, core = self.value["address_"], element_type(self.value), selected_core()
        size, offset, count = element.sizeof, int(place["bufferAddr"]), int(place["dataLen"]) // element.sizeof
        position = str(place["logicPos"].cast(gdb.lookup_type("AscendC::TPosition"))).rpartition("::")[2]
        if core is None or not 0 < count * size <= MOST_LOCAL_BYTES or position.isdigit():
            return "LocalTensor without memory"
        memory = CUBE_MEMORIES.get(position)
        start = offset + (core.unified if memory is None else read(core.cube_memories + 8 * memory, "Q")[0])
        values = (
            UNDEFINED
            if start == offset or (memory is None and is_undefined(core, offset + at, size))
            else str(element_at(start + at, element))
            for at in range(0, min(count, MOST_READ_ELEMENTS) * size, size)
        )
        return f"LocalTensor of {count} at {position} + {offset} = {listed(count, values)}"


class GlobalTensorPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        start, count, element = int(self.value["address_"]), int(self.value["size_"]), element_type(self.value)
        if start == 0:
            return "GlobalTensor without memory"
        size = element.sizeof
        shown = UNSIZED_ELEMENTS if count == NO_SIZE else min(count, MOST_READ_ELEMENTS)
        values = (
            UNDEFINED if has_loud_pattern(address, size) else str(element_at(address, element))
            for address in range(start, start + shown * size, size)
        )
        return f"GlobalTensor of {'no set size' if count == NO_SIZE else count} = {listed(count, values)}"


class QueuePrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        core, sizes, handle = selected_core(), layout(), int(self.value["handle_"])
        first_queue, end = read(core.queues, "2Q") if core else (0, 0)
        queue = first_queue + handle * sizes.queue_bytes
        if core is None or handle == 0 or queue >= end:
            return "queue without buffers"
        (first,), (count,) = read(queue + sizes.first_slot, "I"), read(queue + sizes.slot_count, "I")
        first_entry, entries_end = read(queue + sizes.entries, "2Q")
        entries = range(first_entry, entries_end, sizes.entry_bytes)
        queued = [read(entry + sizes.entry_view, "Q")[0] for entry in entries]
        buffers = []
        for slot in range(first, first + count):
            address = read(core.slots, "Q")[0] + slot * sizes.slot_bytes
            offset, size = read(address + sizes.slot_view, "QI")
            state = "held" if read(address + sizes.slot_state, "B")[0] else "free"
            buffers.append(f"{size} bytes at {offset}: {'queued' if offset in queued else state}")
        return f"queue with {len(queued)} enqueued = {{{', '.join(buffers)}}}"


class Guarded:
    """A variable that is not set yet may point anywhere."""

    def __init__(self, printer: Any) -> None:
        self.printer = printer

    def to_string(self) -> str:
        try:
            return str(self.printer.to_string())
        except gdb.MemoryError:
            return "<not set, or outside its memory>"


def set_up() -> None:
    printers = gdb.printing.RegexpCollectionPrettyPrinter("belay")
    for name, pattern, printer in (
        ("half", r"^belay::fp::Float16<.*>$", HalfPrinter),
        ("LocalTensor", r"^AscendC::LocalTensor<.*>$", LocalTensorPrinter),
        ("GlobalTensor", r"^AscendC::GlobalTensor<.*>$", GlobalTensorPrinter),
        ("queue", r"^AscendC::TQue(Bind)?<.*>$", QueuePrinter),
    ):
        printers.add_printer(name, pattern, lambda value, printer=printer: Guarded(printer(value)))
    gdb.printing.register_pretty_printer(None, printers, replace=True)
    for folder in ("include/ascendc", "include/belay", "cann/include", "include/c++"):
        for depth in range(1, 6):
            gdb.execute(f"skip -gfile {folder}{'/*' * depth}", to_string=True)
    gdb.execute("skip -gfile *.belay-generated.*", to_string=True)


set_up()
