"""The package as a wheel holds it, and the command on a terminal."""

import os
import pty
import re
import shutil
import subprocess
import sys

import belay
import numpy as np
import pytest
from projects import EXAMPLES, KERNEL, REPOSITORY, belay_command, copy_scale_add, edit


def test_the_command_and_the_package_have_one_version():
    assert belay_command("--version").stdout == f"belay {belay.__version__}\n"
    assert (
        subprocess.check_output([sys.executable, "-m", "belay", "--version"], text=True).split()[1] == belay.__version__
    )


def test_it_has_no_links_and_needs_only_the_compilers_libraries():
    assert not [path for path in belay.PREFIX.rglob("*") if path.is_symlink()]
    for binary in (belay.PREFIX / "bin/belay", belay.PREFIX / "lib/libbelay_aclnn.so", belay._core.__file__):
        found = re.findall(
            r"^\s*lib([^.]+)\S* => (.*)", subprocess.check_output(["ldd", binary], text=True), re.MULTILINE
        )
        outside = {name for name, place in found if not place.startswith(str(belay.PREFIX))}
        assert "c" in outside and outside <= {"c", "dl", "gcc_s", "m", "pthread", "rt", "stdc++"}


def test_the_cmake_that_pip_installs_is_found_without_the_path(tmp_path):
    requirements = (REPOSITORY / "pyproject.toml").read_text()
    assert 'name = "belay-ascend"' in requirements and '"cmake>=' in requirements
    shutil.copytree(belay.PREFIX, tmp_path / "site/belay")
    packaged = tmp_path / "site/cmake/data/bin/cmake"
    packaged.parent.mkdir(parents=True)
    packaged.write_text('#!/bin/sh\necho "CMake Error: the packaged one"\nexit 1\n')
    packaged.chmod(0o755)
    project = copy_scale_add(tmp_path / "project")
    (project / "CMakeLists.txt").touch()
    command = [tmp_path / "site/belay/bin/belay", "tile", project, "--input=x=float32:9", "--input=y=float32:9"]
    assert "the packaged one" in subprocess.check_output(command, text=True)


def test_a_warm_server_follows_the_cmake_files_the_environment_and_new_headers(tmp_path, monkeypatch):
    project = copy_scale_add(tmp_path / "project")
    edit(project / KERNEL, "AscendC::Add(", "AscendC::COMBINE(")
    (project / KERNEL).write_text("#include <combine.h>\n" + (project / KERNEL).read_text())
    for name, text in {"a": "Add", "b": "Sub"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "combine.h").write_text(f"#define COMBINE {text}\n")
    (project / "CMakeLists.txt").write_text("include(../flags.cmake)\n")
    (tmp_path / "flags.cmake").write_text("add_ops_compile_options(ALL OPTIONS -I../first -I../$ENV{CHOICE})\n")
    monkeypatch.setenv("CHOICE", "a")
    op = belay.load(project)
    assert op([5], [3]) == 13
    monkeypatch.setenv("CHOICE", "b")
    assert op([5], [3]) == 7
    shutil.copytree(tmp_path / "a", tmp_path / "first")
    assert op([5], [3]) == 13
    edit(tmp_path / "flags.cmake", "-I../first", "")
    assert op([5], [3]) == 7


def test_a_program_links_by_canns_names(tmp_path):
    (tmp_path / "main.cpp").write_text(
        '#include "acl/acl.h"\nint main() { return aclInit(nullptr) + aclFinalize(); }\n'
    )
    script = """source "$1/lib/belay/cann/bin/setenv.bash"
        c++ main.cpp -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" -lascendcl -lnnopbase && ./a.out"""
    subprocess.run(["bash", "-c", script, "-", belay.PREFIX], cwd=tmp_path, check=True)


def test_a_read_only_project_as_windows_saves_it_in_a_folder_named_in_gbk(tmp_path):
    project = copy_scale_add(tmp_path / os.fsdecode("算子 'a'".encode("gbk")))
    edit(project / KERNEL, "void Process() {", "void Process() { if (alpha_ == 0) return;")
    for file in project.glob("*/*"):
        text = file.read_bytes().replace(b"\n", "  // 注释\r\n".encode("gbk"))
        file.write_bytes(b"\xef\xbb\xbf" + text)
    before = {path: path.stat().st_mtime_ns for path in [project, *project.rglob("*")]}
    for path in before:
        path.chmod(0o555)
    op = belay.load(project)
    assert op([1], [2]) == np.float32([4])
    with pytest.raises(belay.FindingError, match="output-unwritten"):
        op([1], [2], alpha=0)
    assert {path: path.stat().st_mtime_ns for path in [project, *project.rglob("*")]} == before


def on_a_terminal(arguments, **environment):
    ours, theirs = pty.openpty()
    with open(ours, "rb", 0) as screen:
        belay_command(
            *arguments,
            capture_output=False,
            stdout=theirs,
            stderr=theirs,
            env={**os.environ, "NO_COLOR": "", "TERM": "xterm", **environment},
        )
        os.close(theirs)
        text = b""
        try:
            while chunk := screen.read(4096):
                text += chunk
        except OSError:  # its way to say that the other end has closed
            pass
    return text.decode()


def test_colour_and_progress_are_only_for_a_terminal():
    arguments = ["run", EXAMPLES / "scale_add", "--input=x=float32:9", "--input=y=float32:9", "--expect=z=x"]
    shown = on_a_terminal(arguments)
    assert "\033[1;31merror:" in shown and "\033[1;31mFAILED" in shown and "compiling the kernel" in shown
    assert "\033[1" not in on_a_terminal(arguments, NO_COLOR="1") + on_a_terminal([*arguments, "--json"])
    assert "\033" not in on_a_terminal(arguments, TERM="dumb")
    piped = belay_command(*arguments)
    assert "FAILED" in piped.stdout and "\033" not in piped.stdout and piped.stderr == ""
