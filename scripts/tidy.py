"""Runs clang-tidy on the files of a build that differ from a commit, and on those that include them.

The arguments are the build folder and the commit. It checks every file if there is no such commit, if nothing differs,
or if the checks or the compile flags may have changed.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIGURATION = re.compile(r"(^|/)(\.clang-tidy|CMakeLists\.txt)$|^cmake/[^/]*\.cmake$|^scripts/(lint|tidy)")
NOT_OURS = re.compile(r"cmake_pch")
# A folder is compiled as one file, which includes the others.
TIDY = ["clang-tidy-22", "--quiet", "--checks=-bugprone-suspicious-include"]


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def changed_since(commit: str) -> list[str]:
    differing = output_of("git", "diff", "-z", "--name-only", "--merge-base", commit)
    new = output_of("git", "ls-files", "-z", "--others", "--exclude-standard") if differing else ""
    return [name for name in (differing + new).split("\0") if name]


def units_to_check(database: str, changed: list[str]) -> set[str]:
    units = {each["file"] for each in json.loads(Path(database).read_text()) if not NOT_OURS.search(each["file"])}
    if not changed or any(map(CONFIGURATION.search, changed)):
        return units
    wanted = {*map(os.path.realpath, changed)}
    scan = json.loads(output_of("clang-scan-deps-22", "-compilation-database", database, "-format=experimental-full"))
    commands = [command for unit in scan["translation-units"] for command in unit["commands"]]
    untouched = {each["input-file"] for each in commands if wanted.isdisjoint(map(os.path.realpath, each["file-deps"]))}
    return units - untouched


def main() -> int:
    build, commit = sys.argv[1:]
    units = units_to_check(f"{build}/compile_commands.json", changed_since(commit))
    print(f"{len(units)} units")
    # The folders take longest, so they go first.
    ordered = sorted(units, key=lambda unit: ("/Unity/" not in unit, unit))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return any(
            [*pool.map(lambda unit: subprocess.call([*TIDY, "--config-file=.clang-tidy", "-p", build, unit]), ordered)]
        )


if __name__ == "__main__":
    sys.exit(main())
