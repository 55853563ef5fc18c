"""The processes that do the work, so that no code of an operator ever runs in the interpreter.

An interpreter is large and has threads, so a fork of it is slow and unsafe. Calls go instead to `belay serve`, which is
small, and keeps recent projects built and their workers running. Each calling thread takes one for itself.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ._core import environment_digest
from ._errors import Error
from ._results import Json

PREFIX = Path(__file__).parent
"""The folder with Belay's bin, include and lib, such as for CMAKE_PREFIX_PATH."""

_LENGTH = struct.Struct("=Q")
_MAX_PRINTED_BYTES = 16 << 20
_CHUNK_BYTES = 1 << 16
_CLEAN_UP_SECONDS = 2


class Answer(NamedTuple):
    json: Json
    parts: list[memoryview]
    printed: str


class _Server:
    """It ends, with all that it has started, when this object or this interpreter does."""

    def __init__(self, settings: object) -> None:
        self.settings = settings
        self._link, theirs = socket.socketpair()
        self._link.settimeout(None)
        watched, held = os.pipe()
        with theirs, open(watched, "rb", 0) as lifeline:
            self._lifeline = open(held, "wb", 0)  # noqa: SIM115
            self.process = subprocess.Popen(
                [PREFIX / "bin/belay", "serve"],
                stdin=lifeline,
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                env={"BELAY_PYTHON": sys.executable, **os.environ},
                start_new_session=True,  # Ctrl-C is for the interpreter to handle
            )
            # When the other end closes, even by SIGKILL, the kernel sends the group a fatal SIGIO.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self.process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        self.stop = weakref.finalize(self, _end, self.process, self._lifeline)
        weakref.finalize(self, self._link.close)
        _servers.add(self)
        assert self.process.stderr is not None
        self._prints = self.process.stderr.fileno()
        self._waiting = select.poll()
        self._waiting.register(self._link, select.POLLIN)
        self._waiting.register(self._prints, select.POLLIN)

    def disown(self) -> None:
        self.stop.detach()
        self._lifeline.close()
        self.process.returncode = 0

    def ask(self, parts: list[Any]) -> Answer:
        printed = bytearray()
        try:
            self._send(parts)
            # What was printed comes first, so that none of it is left for the next question.
            while self._prints in dict(self._waiting.poll()) and (chunk := os.read(self._prints, _CHUNK_BYTES)):
                printed += chunk if len(printed) < _MAX_PRINTED_BYTES else b""
            rest = self._receive(_LENGTH.unpack(self._receive(_LENGTH.size))[0])
        except ConnectionError:
            self.stop()
            last_words = printed[-2000:].decode(errors="replace")
            message = f"Belay's own process ended with status {self.process.returncode}\n{last_words}"
            raise Error(message.strip()) from None
        parts = []
        while rest:
            end = _LENGTH.size + _LENGTH.unpack_from(rest)[0]
            parts.append(rest[_LENGTH.size : end])
            rest = rest[end:]
        return Answer(json.loads(str(parts[0], "utf-8")), parts[1:], printed.decode(errors="replace"))

    def _send(self, parts: list[Any]) -> None:
        pieces = [piece for part in parts for piece in (_LENGTH.pack(len(part)), part)]
        pieces.insert(0, _LENGTH.pack(size := sum(map(len, pieces))))
        for piece in pieces if size > _CHUNK_BYTES else [b"".join(pieces)]:
            self._link.sendall(piece)

    def _receive(self, size: int) -> memoryview:
        whole = rest = memoryview(bytearray(size))
        while rest:
            if not (count := self._link.recv_into(rest)):
                raise ConnectionError
            rest = rest[count:]
        return whole


def _end(process: subprocess.Popen[bytes], lifeline: Any) -> None:
    if process.returncode is None:
        process.terminate()  # so that it removes its scratch folders
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_CLEAN_UP_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    lifeline.close()
    process.wait()
    if process.stderr:
        process.stderr.close()


_servers: weakref.WeakSet[_Server] = weakref.WeakSet()
_idle: list[_Server] = []  # its pop and append are atomic


def _forget_the_parents() -> None:
    for server in list(_servers):
        server.disown()
    _idle.clear()


os.register_at_fork(after_in_child=_forget_the_parents)


def _take_server() -> _Server:
    # The compiler and a project's CMake files may read any variable. pytest changes this one for each test.
    settings = (os.stat(".").st_ino, environment_digest(b"PYTEST_CURRENT_TEST"))
    with contextlib.suppress(IndexError):
        while True:
            server = _idle.pop()
            if server.settings == settings and server.process.poll() is None:
                return server
    return _Server(settings)


def ask(verb: str, question: Mapping[str, Any], alone: bool = False) -> Answer:
    """Bytes and memory views travel beside the JSON. `alone` is for long work, whose processes must end with it."""
    parts: list[Any] = [b""]

    def plain(value: Any) -> Any:
        if isinstance(value, (bytes, memoryview)):
            parts.append(value)
            return {"part": len(parts) - 1}
        if isinstance(value, Mapping):
            return dict(value)
        return value.tolist() if hasattr(value, "tolist") else [*value] if hasattr(value, "__iter__") else str(value)

    parts[0] = json.dumps({**question, "verb": verb}, default=plain).encode()
    server = _Server(None) if alone else _take_server()
    try:
        answer = server.ask(parts)
    except BaseException:
        server.stop()
        raise
    server.stop() if alone else _idle.append(server)
    return answer
