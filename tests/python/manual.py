"""Follows a page of the manual, in a folder with only what a page takes for granted.

A `console` block must give the lines that it shows, a `sh` block must succeed, a `python` block is run with its
tests, and a `diff` block is applied.
"""

import os
import re
import subprocess
import sys

import belay
from projects import EXAMPLES, REPOSITORY, edit

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])
TRANSLATIONS = [page for page in PAGES if page.name.endswith(".zh.md")]
ORIGINALS = [page for page in PAGES if page not in TRANSLATIONS]
NEEDS_PYTORCH = re.compile(r"belay exec .*-- (pip|pytest|python)|import torch")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These build or install Belay itself, or stand for the reader's own words.
NOT_RUN = re.compile(r"^(make|pip|gdb|cmake|source) |…|\b(DIR|FILE|PREFIX)\b")


def shell(command, folder):
    path = f"{belay.PREFIX}/bin:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "BELAY_PYTHON": sys.executable, "PYTHONDONTWRITEBYTECODE": "1"}
    # A page shows what its reader sees. With either of these, pytest prints longer summaries.
    for name in ("CI", "BUILD_NUMBER"):
        environment.pop(name, None)
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def must_succeed(command, folder):
    result = shell(command, folder)
    assert result.returncode == 0, f"{command}\n{result.stdout}"


def pattern_of(shown):
    """Three dots stand for a part of a line or, alone, for any lines. Every figure that is shown must be exact."""
    lines = [" ".join(line.split()) for line in shown.splitlines() if line.strip()]
    return "".join(r"(.*\n)*" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + r"\n" for line in lines)


def check_console(block, folder):
    for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        result = shell(command, folder)
        printed = "".join(" ".join(line.split()) + "\n" for line in result.stdout.splitlines() if line.strip())
        assert not shown or re.fullmatch(pattern_of(shown), printed), f"{command}\n{result.stdout}"
        assert result.returncode == int("FAILED" in shown), f"{command}\n{result.stdout}"


def apply_diff(block, folder):
    for file, old, new in re.findall(r"^--- (.*)\n-(.*)\n\+(.*)$", block, re.MULTILINE):
        edit(folder / file, old, new)


def name_of(page):
    return str(page.relative_to(REPOSITORY))


def blocks_of(page, with_pytorch):
    """Those that need PyTorch, or the others."""
    return [
        (kind, block)
        for kind, block in BLOCK.findall(page.read_text())
        if kind in ("console", "sh", "python", "diff", "cpp")
        and (page.name == "pytorch.md" or bool(NEEDS_PYTORCH.search(block))) == with_pytorch
    ]


def follow(blocks, folder):
    (folder / "examples").symlink_to(EXAMPLES)
    (folder / "my_op").symlink_to(EXAMPLES / "scale_add")
    (folder / "shapes.csv").write_text("m,n,k\n128,256,512\n")
    names = {}
    for kind, block in blocks:
        if kind == "console":
            check_console(block, folder)
        elif kind == "sh":
            for command in block.replace("\\\n", "").splitlines():
                if not NOT_RUN.search(command):
                    must_succeed(command, folder)
        elif kind == "python":
            exec(compile(block, "the page", "exec"), names)
            for test in re.findall(r"^def (test_\w+)\(\)", block, re.MULTILINE):
                names[test]()
        elif kind == "diff":
            apply_diff(block, folder)
        else:
            (folder / "test.cpp").write_text(block)
