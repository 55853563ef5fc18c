"""A project's files as a value, so that a worker on another machine needs no shared disk."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._options import question_about
from ._process import ask

_MAX_BYTES = 256 << 20
_CASE_SUFFIXES = (".json", ".py", ".bin", ".npy")
# The cache removes a folder so named once it has lain unused for a day.
_SCRATCH_PREFIX = "belay-scratch-"


def _scratch_directory() -> tempfile.TemporaryDirectory[str]:
    """In the cache, so that what is made there can be renamed into place."""
    folder = os.fsdecode(bytes(ask("cache", {}).parts[0]))
    try:
        os.makedirs(folder, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=folder)
    except OSError as failure:
        raise InputError(f"{failure}; set BELAY_CACHE_DIR to a folder that can hold Belay's cache") from None


def _is_within(place: str, folders: set[str]) -> bool:
    return any(Path(place).is_relative_to(folder) for folder in folders)


def _case_files(root: str) -> Iterator[str]:
    """Case files, with the reference functions and values that lie beside or below them."""
    tops: list[str] = []
    seen = {os.path.realpath(root)}
    for folder, folders, names in os.walk(root, followlinks=True):
        places = {name: os.path.realpath(os.path.join(folder, name)) for name in folders if not name.startswith(".")}
        # A link into the project leads to files that go under their own names.
        folders[:] = [
            name
            for name, place in places.items()
            if not os.path.islink(os.path.join(folder, name)) or not _is_within(place, seen)
        ]
        seen.update(places[name] for name in folders if os.path.islink(os.path.join(folder, name)))
        paths = [os.path.join(folder, name) for name in names if name.lower().endswith(_CASE_SUFFIXES)]
        paths = [path for path in paths if os.path.isfile(path)]
        small = (path for path in paths if path.lower().endswith(".json") and os.path.getsize(path) <= _MAX_BYTES)
        # One in UTF-16 goes too, so that the worker refuses it as this machine would.
        if any(b'"case_name"' in Path(path).read_bytes().replace(b"\0", b"") for path in small):
            tops.append(folder + "/")
        yield from (path for path in paths if path.startswith(tuple(tops)) or path.endswith(".py"))


@dataclass(frozen=True, repr=False)
class Sources:
    root: str
    files: dict[str, bytes]  # by their paths where they were gathered
    include_dirs: tuple[str, ...]
    folders: tuple[str, ...]  # that its CMake files ask for, which may hold none of the files

    @classmethod
    def gather(cls, project: str, options: Mapping[str, Any], with_cases: bool = False) -> Sources:
        answer = ask("files", question_about(project, options))
        if answer.json["status"] != "passed":
            raise InputError(answer.json["error"])
        root, *paths = (os.fsdecode(bytes(part)) for part in answer.parts)
        folders = tuple(filter(os.path.isdir, paths))
        paths = list(filter(os.path.isfile, paths))
        paths += _case_files(root) if with_cases else []
        if sum(map(os.path.getsize, paths)) > _MAX_BYTES:
            raise InputError(f"the files of {project} are past the limit of {_MAX_BYTES >> 20} MiB for an executor")
        files = {path: Path(path).read_bytes() for path in paths}
        return cls(root, files, tuple(options.get("include_dirs", ())), folders)

    def place(self) -> str:
        """What to put before the paths: nothing if this machine has the very files, else the folder of a copy."""
        with contextlib.suppress(OSError, InputError):
            here = Sources.gather(self.root, {"include_dirs": self.include_dirs})
            if (
                here.folders == self.folders
                and here.files.keys() <= self.files.keys()
                and all(Path(path).read_bytes() == self.files[path] for path in self.files)
            ):
                return ""
        with _scratch_directory() as scratch:
            contents = pickle.dumps([self.include_dirs, self.folders, *sorted(self.files.items())], 4)
            copy = Path(scratch).with_name(_SCRATCH_PREFIX + hashlib.blake2b(contents, digest_size=16).hexdigest())
            if not copy.is_dir():
                self._write(scratch + "/copy")
                with contextlib.suppress(OSError):  # another worker was quicker
                    os.rename(scratch + "/copy", copy)
        os.utime(copy)
        return os.path.realpath(copy)

    def _write(self, prefix: str) -> None:
        for folder in (*self.include_dirs, *self.folders, *map(os.path.dirname, self.files)):
            os.makedirs(prefix + folder, exist_ok=True)
        for path, contents in self.files.items():
            Path(prefix + path).write_bytes(contents)
