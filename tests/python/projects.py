"""Operator projects for the tests, and the `belay` command as a wheel gives it."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLES = REPOSITORY / "examples"
KERNEL = "op_kernel/scale_add.cpp"
HOST = "op_host/scale_add.cpp"

# Values of alpha at which the moody operator misbehaves.
CRASH, HANG, PRINT, LEAK, LOSE_TAIL = 101.0, 102.0, 103.0, 104.0, 105.0
FIRST_BAD_LENGTH = 100


def edit(file: Path, old: str, new: str) -> None:
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def copy_scale_add(folder: Path) -> Path:
    return Path(shutil.copytree(EXAMPLES / "scale_add", folder))


def make_moody(folder: Path) -> Path:
    copy_scale_add(folder)
    faults = f"""
    if (alpha_ == {CRASH}) *static_cast<volatile int*>(nullptr) = 1;
    for (volatile bool spins = alpha_ == {HANG}; spins;) {{}}
    if (alpha_ == {PRINT}) AscendC::printf("length %d\\n", static_cast<int>(length_));
    if (alpha_ == {LEAK}) zQueue_.AllocTensor<float>();
    if (alpha_ == {LOSE_TAIL} && length_ >= {FIRST_BAD_LENGTH}) --length_;
    """
    edit(folder / KERNEL, "void Process() {", "void Process() {" + faults)
    return folder


def belay_command(*arguments, **options) -> subprocess.CompletedProcess:
    return subprocess.run(
        [sys.executable, "-c", "import belay_launcher; belay_launcher.main()", *arguments],
        **{"capture_output": True, "text": True, "errors": "replace", **options},
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value
