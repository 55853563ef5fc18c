"""The processes that do the work, so that no code of an operator ever runs in the interpreter.

An interpreter is large and has threads, so a fork of it is slow and unsafe. Calls go instead to `belay serve`, which is
small, keeps recent projects built, and forks for each call into an operator. Each calling thread takes one for itself.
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
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import Error
from ._results import Json

PREFIX = Path(__file__).parent
"""The folder with Belay's bin, include and lib, such as for CMAKE_PREFIX_PATH."""

_LENGTH = struct.Struct("=Q")
_MAX_PRINTED_BYTES = 16 << 20
_READ_BYTES = 1 << 16
_CLEAN_UP_SECONDS = 2


class Answer(NamedTuple):
    json: Json
    words: list[bytes]
    printed: str


class _Child:
    """A `belay` process. It ends, with all that it has started, when this object or this interpreter does."""

    def __init__(self, arguments: Sequence[str], output: Any, errors: Any) -> None:
        watched, held = os.pipe()
        with open(watched, "rb", 0) as lifeline:
            self._lifeline = open(held, "wb", 0)  # noqa: SIM115
            self.process = subprocess.Popen(
                [PREFIX / "bin/belay", *arguments],
                stdin=lifeline,
                stdout=output,
                stderr=errors,
                env={"BELAY_PYTHON": sys.executable, **os.environ},
                start_new_session=True,  # Ctrl-C is for the interpreter to handle
            )
            # When the other end closes, even by SIGKILL, the kernel sends the group a fatal SIGIO.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self.process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        self.stop = weakref.finalize(self, _end, self.process, self._lifeline)
        _children.add(self)

    def disown(self) -> None:
        self.stop.detach()
        self._lifeline.close()
        self.process.returncode = 0

    def death(self, printed: bytes) -> Error:
        self.stop()
        last_words = printed[-2000:].decode(errors="replace")
        return Error(f"Belay's own process ended with status {self.process.returncode}\n{last_words}".strip())


def _end(process: subprocess.Popen[bytes], lifeline: Any) -> None:
    if process.returncode is None:
        process.terminate()  # so that it removes its scratch folders
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_CLEAN_UP_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    lifeline.close()
    process.wait()
    for stream in filter(None, (process.stdout, process.stderr)):
        stream.close()


class _Server:
    def __init__(self, settings: object) -> None:
        self.settings = settings
        self._link, theirs = socket.socketpair()
        self._link.settimeout(None)
        weakref.finalize(self, self._link.close)
        with theirs:
            self.child = _Child(["serve"], theirs, subprocess.PIPE)
        assert self.child.process.stderr is not None
        self._prints = self.child.process.stderr.fileno()
        self._waiting = select.poll()
        self._waiting.register(self._link, select.POLLIN)
        self._waiting.register(self._prints, select.POLLIN)

    def ask(self, question: bytes) -> Answer:
        with contextlib.suppress(ConnectionError):
            self._link.sendall(_LENGTH.pack(len(question)) + question)
        reply, printed = bytearray(), bytearray()
        while len(reply) < _LENGTH.size or len(reply) < _LENGTH.size + _LENGTH.unpack_from(reply)[0]:
            # What was printed comes first, so that none of it is left for the next question.
            ready = dict(self._waiting.poll())
            is_print = self._prints in ready
            try:
                chunk = os.read(self._prints, _READ_BYTES) if is_print else self._link.recv(_READ_BYTES)
            except ConnectionError:
                chunk = b""
            if not chunk:
                raise self.child.death(bytes(printed))
            if not is_print:
                reply += chunk
            elif len(printed) < _MAX_PRINTED_BYTES:
                printed += chunk
        first, *words = bytes(reply[_LENGTH.size :]).split(b"\0")
        return Answer(json.loads(first), words, printed.decode(errors="replace"))


_children: weakref.WeakSet[_Child] = weakref.WeakSet()
_idle: list[_Server] = []  # its pop and append are atomic


def _forget_the_parents() -> None:
    for child in list(_children):
        child.disown()
    _idle.clear()


os.register_at_fork(after_in_child=_forget_the_parents)


def _take_server() -> _Server:
    # The compiler and a project's CMake files may read any variable. pytest changes this one for each test.
    settings = (os.stat(".").st_ino, {**os.environ, "PYTEST_CURRENT_TEST": ""})
    with contextlib.suppress(IndexError):
        while True:
            server = _idle.pop()
            if server.settings == settings and server.child.process.poll() is None:
                return server
    return _Server(settings)


def ask(verb: str, arguments: Sequence[str] = ()) -> Answer:
    question = [os.fsencode(word) for word in (verb, *arguments)]
    if any(b"\0" in word for word in question):
        raise ValueError("embedded null byte")
    server = _take_server()
    try:
        answer = server.ask(b"\0".join(question))
    except BaseException:
        server.child.stop()
        raise
    _idle.append(server)
    return answer


def run_command(verb: str, arguments: Sequence[str]) -> Json:
    """For long work, which has worker processes of its own."""
    child = _Child([verb, *arguments, "--json"], subprocess.PIPE, subprocess.PIPE)
    try:
        output, printed = child.process.communicate()
    finally:
        child.stop()
    try:
        answer: Json = json.loads(output)
    except ValueError:
        raise child.death(printed) from None
    return answer
