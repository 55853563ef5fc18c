"""The parts of the manual that need PyTorch."""

import os

import pytest
from manual import ORIGINALS, blocks_of, follow, name_of


@pytest.mark.parametrize("page", [page for page in ORIGINALS if blocks_of(page, with_pytorch=True)], ids=name_of)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # What a page installs stays out of the environment.
    for name, value in {"PIP_TARGET": tmp_path / "site", "PIP_UPGRADE": 1, "PIP_NO_INDEX": 1}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    follow(blocks_of(page, with_pytorch=True), tmp_path)
