"""These tests run `belay exec`. Those of the folder `inside` run under it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]
collect_ignore = [] if "BELAY_EXEC_LINK" in os.environ else ["inside"]

LOAD_PROBE = """
import sys, torch_npu.utils.cpp_extension as npu, torch.utils.cpp_extension as extension
package = npu.PYTORCH_NPU_INSTALL_PATH
extension.load("probe", [sys.argv[1]], ["-g1", f"-I{package}/include", f"-idirafter{sys.prefix}/include"],
               extra_ldflags=[f"-L{package}/lib", "-ltorch_npu"], build_directory=".", verbose=True)
"""


def _exec(*arguments, folder=None, **variables):
    command = ["belay", "exec", *map(str, arguments)]
    environment = {
        **os.environ,
        "PYTHONDONTWRITEBYTECODE": "1",
        **{key: str(value) for key, value in variables.items()},
    }
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    result.output = result.stdout + result.stderr
    return result


@pytest.fixture(scope="session")
def belay_exec():
    return _exec


@pytest.fixture(scope="session")
def probe(tmp_path_factory):
    """The folder of the module, which torch.utils.cpp_extension.load has built."""
    folder = tmp_path_factory.mktemp("probe")
    built = _exec("--", sys.executable, "-c", LOAD_PROBE, HERE / "probe/probe.cpp", folder=folder, CXX="bisheng")
    assert built.returncode == 0, built.output
    return folder


@pytest.fixture(scope="session")
def operators(tmp_path_factory):
    """Enough copies of scale_add that each is built only when it is called."""
    folder = tmp_path_factory.mktemp("算子 library")
    for index in range(9):
        host = shutil.copytree(REPOSITORY / "examples/scale_add", folder / f"op{index}") / "op_host/scale_add.cpp"
        text = host.read_text().replace("OP_ADD(ScaleAdd)", f"OP_ADD(Op{index})").replace("ScaleAdd ", f"Op{index} ")
        host.write_text(text.replace("ScaleAdd(", f"Op{index}(") + "no_such_name x;" * (index == 3))
        tiling = host.with_name("scale_add_tiling.h")
        tiling.write_text(tiling.read_text().replace("CLASS(ScaleAdd,", f"CLASS(Op{index},"))
    kernel = folder / "op0/op_kernel/scale_add.cpp"
    kernel.write_text(kernel.read_text().replace("void Process() {", "void Process() { length_ -= alpha_ == 105;"))
    for index, third in ((1, "float alphaValue"), (2, "const aclScalar* alpha")):
        parameters = (
            f"const aclTensor* x, const aclTensor* y, {third}, aclTensor* out, uint64_t* size, aclOpExecutor** executor"
        )
        (interface := folder / f"op{index}/op_api").mkdir()
        (interface / "aclnn_op.cpp").write_text(f"aclnnStatus aclnnOp{index}GetWorkspaceSize({parameters}) {{}}")
    return folder
