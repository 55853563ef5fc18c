"""`belay new`, and through its projects the kinds of parameter that the examples lack."""

import ctypes
import json
import subprocess
import sys

import belay
import ml_dtypes
import numpy as np
import pytest
from projects import belay_command

# With the spellings that real files have.
MIXED = """\ufeff// a comment\r
{"op": "MixedV2",
 "input_desc": [
   {"name": "tensors", "param_type": "DYNAMIC", "type": "bf16, bool", "format": "ND"},
   {"name": "lambda", "param_type": "optional", "type": ["int32"]},
   {"name": "tiling", "type": ["float", "fp32"], "format": ["ND", "ND"]}],
 "output_desc": [
   {"name": "copies", "param_type": "dynamic", "type": ["bfloat16", "bool"]},
   {"name": "tiling", "type": "float32"},
   {"name": "expect", "param_type": "optional", "type": ["int64", "double"]}],
 "attr_desc": [
   {"name": "axes", "type": "listInt", "default_value": "{1, 2}"},
   {"name": "none", "type": "list_int", "param_type": "optional", "default_value": {}},
   {"name": "default", "type": "float", "default_value": "1e-12"},
   {"name": "mode", "type": "str", "default_value": "a\\"b\\\\ 中 @TYPE@"},
   {"name": "flag", "type": "bool", "param_type": "required"},
   {"name": "shapes", "type": "int64"}]}
"""


def pytest_in(project, *options):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    (folder / "原型.JSON").write_text(MIXED)
    result = belay_command("new", "原型.JSON", cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "MixedV2"


def test_a_new_project_passes_its_tests_under_xdist(tmp_path):
    assert "MyFirstOp: z = x + y" in belay_command("new", tmp_path / "a b/my-first_op/").stdout
    assert "7 passed" in pytest_in(tmp_path / "a b/my-first_op", "-n", "2")


def test_a_project_from_a_prototype_passes_its_tests_and_its_cases(mixed):
    result = belay_command("test", mixed, "--strict")
    assert "2 passed" in result.stdout and "not compared" not in result.stdout, result.stdout
    assert "3 passed" in pytest_in(mixed, "-k", "33337 or sweep")


def test_lists_optional_and_in_place_tensors_and_bfloat16(mixed):
    op = belay.load(mixed)
    x = np.linspace(-3, 3, 70).astype(ml_dtypes.bfloat16)[::2]
    ones = np.ones(35, np.float32)
    copies, zeroed, absent = op([x], None, ones, flag=True, shapes=np.int8(3), axes=(4, 5))
    assert copies[0].dtype == ml_dtypes.bfloat16 and copies[0].tobytes() == x.tobytes()
    assert absent is None and not zeroed.any() and ones.all()

    report = op.run([x], lambda_=[7], tiling=ones, expect_="int64:35", flag=False, shapes=0, expect={"copies": [x]})
    assert report.check().outputs["expect"].dtype == np.int64
    assert report.tiling.fields["default_"] == 1e-12
    with pytest.raises(belay.InputError, match="cannot hold"):
        op([x], [0.5], ones, flag=True, shapes=0)


class Bfloat16Tensor:
    """Like PyTorch's: DLPack carries it, and NumPy cannot take it until it is widened."""

    dtype = "torch.bfloat16"

    def __init__(self, values):
        self.bits = np.asarray(values, ml_dtypes.bfloat16).view(np.uint16)

    def detach(self):
        return self

    def float(self):
        return self.bits.view(ml_dtypes.bfloat16).astype(np.float32)

    def __dlpack__(self, **options):
        capsule = self.bits.__dlpack__()
        address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_uint8.from_address(tensor + 20).value = 4  # DLTensor.dtype.code = kDLBfloat
        return capsule


def test_a_foreign_bfloat16_tensor_is_an_input_or_a_references_result(mixed):
    op = belay.load(mixed)
    given = {"tensors": [Bfloat16Tensor([1.5, -2])], "tiling": np.ones(2, np.float32), "flag": True, "shapes": 0}
    report = op.run(**given, expect={"copies": lambda: Bfloat16Tensor([1.5, -2])}).check()
    assert report.outputs["copies"][0].dtype == ml_dtypes.bfloat16
    assert not op.run(**given, expect={"copies": lambda: Bfloat16Tensor([1.5, 2])})


def operator(**changes):
    return json.dumps([{"op": "A", "input_desc": [{"name": "x", "type": ["fp16", "fp32", "int8"]}], **changes}])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[{]", "line 1, column 3"),
        ("[]", "declares no operator"),
        ("[" * 9999 + "]" * 9999, "nested past the limit"),
        (" " * (2 << 20), "limit of 1 MiB"),
        (operator(op="../A"), "a name is ASCII letters"),
        (operator(op="Xor"), "such as XorCustom"),
        (operator(output_desc=[{"name": "y"}]), 'the output y: it has no "type"'),
        (operator(output_desc=[{"name": "y", "type": "fp17"}]), "unknown dtype 'fp17'"),
        (operator(output_desc=[{"name": "y", "type": ["int8", "int8"]}]), "y has 2 types"),
        (operator(output_desc=[{"name": "y", "type": "int8", "format": "NQ"}]), "unknown format 'NQ'"),
        (operator(attr=[{"name": "n", "type": "int", "default_value": 0.5}]), "'0.5' is not"),
        (operator(attr=[{"name": "n", "type": ["add", "multiply"]}]), "choose from: int"),
    ],
    ids=range(12),
)
def test_a_bad_prototype_is_named_and_leaves_nothing(tmp_path, text, message):
    (tmp_path / "op.json").write_text(text)
    result = belay_command("new", "project", "--from", "op.json", cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr
    assert not (tmp_path / "project").exists()


def test_nothing_is_replaced(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert "not an empty folder" in belay_command("new", tmp_path, "--op", "A").stderr
    assert [each.name for each in tmp_path.iterdir()] == ["mine.txt"]
    assert "--op MyAdd" in belay_command("new", tmp_path / "算子").stderr
