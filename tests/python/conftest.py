from pathlib import Path

import belay
import pytest
from projects import EXAMPLES, make_moody


@pytest.fixture(scope="session")
def scale_add():
    return belay.load(EXAMPLES / "scale_add", soc="Ascend910B1")


@pytest.fixture(scope="session")
def moody_project(tmp_path_factory) -> Path:
    return make_moody(tmp_path_factory.mktemp("projects") / "情绪 op")


@pytest.fixture(scope="session")
def moody(moody_project):
    return belay.load(moody_project)
