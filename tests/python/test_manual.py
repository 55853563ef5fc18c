"""Does what the manual and each --help show, page by page, in a folder with only what a page takes for granted.

A `console` block must give the lines that it shows, a `sh` block must succeed, a `python` block is run with its
tests, and a `diff` block is applied.
"""

import os
import re
import subprocess
import sys

import belay
import pytest
from projects import EXAMPLES, REPOSITORY, belay_command, edit

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])
TRANSLATIONS = [page for page in PAGES if page.name.endswith(".zh.md")]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These build or install Belay itself, or stand for the reader's own words.
NOT_RUN = re.compile(r"^(make|pip|gdb|cmake|source) |…|\b(DIR|FILE|PREFIX)\b")


def shell(command, folder):
    path = f"{belay.PREFIX}/bin:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "BELAY_PYTHON": sys.executable, "PYTHONDONTWRITEBYTECODE": "1"}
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


def links_of(page):
    return re.findall(r"\]\(([^):#]*)#?([^):]*)\)", BLOCK.sub("", page.read_text()))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in TRANSLATIONS and BLOCK.search(page.read_text())], ids=name_of
)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    (tmp_path / "my_op").symlink_to(EXAMPLES / "scale_add")
    (tmp_path / "shapes.csv").write_text("m,n,k\n128,256,512\n")
    names = {}
    for kind, block in BLOCK.findall(page.read_text()):
        if kind == "console":
            check_console(block, tmp_path)
        elif kind == "sh":
            for command in block.replace("\\\n", "").splitlines():
                if not NOT_RUN.search(command):
                    must_succeed(command, tmp_path)
        elif kind == "python":
            exec(compile(block, page.name, "exec"), names)
            for test in re.findall(r"^def (test_\w+)\(\)", block, re.MULTILINE):
                names[test]()
        elif kind == "diff":
            apply_diff(block, tmp_path)
        elif kind == "cpp":
            (tmp_path / "test.cpp").write_text(block)


@pytest.mark.parametrize("page", TRANSLATIONS, ids=name_of)
def test_translation_has_the_code_and_the_headings_of_its_original(page):
    """So running the original runs the translation too."""
    texts = [page.read_text(), page.with_name(page.name.replace(".zh", "")).read_text()]
    assert BLOCK.findall(texts[0]) == BLOCK.findall(texts[1])
    assert re.findall(r"^#+ ", texts[0], re.MULTILINE) == re.findall(r"^#+ ", texts[1], re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in links_of(page):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], file


def test_the_index_lists_every_page():
    index = REPOSITORY / "docs/README.md"
    listed = {(index.parent / file).resolve() for file, _ in links_of(index)}
    assert {page.resolve() for page in PAGES if not page.name.startswith("README")} <= listed


def test_every_help_has_examples_that_work(tmp_path):
    listed = belay_command("--help").stdout.split("Subcommands:")[1].split("Examples:")[0]
    commands = ["", *re.findall(r"^  (\S+)", listed, re.MULTILINE), "tile matmul", "tile conv3d-backprop-input"]
    assert {"run", "new", "c++"} <= {*commands}
    examples = []
    for command in commands:
        examples += belay_command(*command.split(), "--help").stdout.split("Examples:\n")[1].strip().splitlines()
    (tmp_path / "add.asc").symlink_to(EXAMPLES / "direct_launch/scale.asc")
    (tmp_path / "main.cpp").write_text("int main() {}\n")
    (tmp_path / "kernel.cpp").write_text('#include "kernel_operator.h"\n')
    for example in dict.fromkeys(map(str.strip, examples)):
        must_succeed(example, tmp_path)
