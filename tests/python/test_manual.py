"""Does what the manual and each --help show."""

import re

import pytest
from manual import BLOCK, ORIGINALS, PAGES, TRANSLATIONS, blocks_of, follow, must_succeed, name_of
from projects import EXAMPLES, REPOSITORY, belay_command


def links_of(page):
    return re.findall(r"\]\(([^):#]*)#?([^):]*)\)", BLOCK.sub("", page.read_text()))


@pytest.mark.parametrize("page", [page for page in ORIGINALS if blocks_of(page, with_pytorch=False)], ids=name_of)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow(blocks_of(page, with_pytorch=False), tmp_path)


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
