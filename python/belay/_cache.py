"""Files that outlive a call, because a command in its report names them. They are trimmed with the whole cache."""

from __future__ import annotations

import hashlib
import os
import tempfile
from pathlib import Path

from ._errors import InputError
from ._process import ask

# The cache removes a folder so named once it has lain unused for a day.
SCRATCH_PREFIX = "belay-scratch-"


def digest_of(contents: bytes) -> str:
    return hashlib.blake2b(contents, digest_size=16).hexdigest()


def scratch_directory() -> tempfile.TemporaryDirectory[str]:
    """In the cache, so that what is made there can be renamed into place."""
    folder = directory()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder)
    except OSError as failure:
        raise InputError(f"{failure}; set BELAY_CACHE_DIR to a folder that can hold Belay's cache") from None


def directory() -> Path:
    return Path(os.fsdecode(ask("cache").words[0]))


def keep(contents: bytes, extension: str) -> str:
    with scratch_directory() as scratch:
        written = Path(scratch, "file")
        written.write_bytes(contents)
        return str(written.replace(Path(scratch).with_name(f"{digest_of(contents)}.belay.{extension}")))
