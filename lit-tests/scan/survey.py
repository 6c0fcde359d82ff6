"""A survey resumes, scans the commands of a build with the package's own flags, and merges results."""
# RUN: %python %s %t

import json
import os
import sys
from pathlib import Path

from project import NULL, WRAP, Project
from remarks import CLANG

SURVEY = Path(os.environ["PROJECT"], "bench/survey")
sys.path.insert(0, str(SURVEY))
from command import survey  # noqa: E402
from package import Setup, own_entries  # noqa: E402

files = {"one/one.dsc": "Version: 1-2\n", "one/source/a.c": WRAP + NULL, "one/source/CMakeFiles/probe.c": WRAP}
project = Project("survey", {**files, "two/compile_commands.json": "["})
source = project.root.resolve() / "one/source"
built = [
    {"directory": str(source), "file": name, "arguments": ["cc", "-O2", "-O0", "-g0", flag, "-c", name]}
    for name, flag in [("a.c", "-DFIRST"), ("a.c", "-fPIC"), ("conftest.c", "-g"), ("CMakeFiles/probe.c", "-g")]
]
entries = own_entries(built, source)
assert [it["arguments"] for it in entries] == [["cc", "-O2", "-DFIRST", "-c", "a.c"]]
project.write({"one/compile_commands.json": json.dumps(entries)})

os.environ.update(project.environment)
setup = Setup(project.root, ["stack-scan", "--clang", CLANG], minutes=5, is_layered=False)
two, one = survey(["two", "one"], setup, rescans=False)
assert "the scan failed" in two.failure and (one.version, one.language, len(one.findings)) == ("1-2", "C", 2)
project.write({"one/source/a.c": WRAP})
assert survey(["one"], setup, rescans=False) == [one]
[again] = survey(["one"], setup, rescans=True)
assert len(again.findings) == 1

project.write({"results": one.as_line() + again.as_line()})
MERGE = [sys.executable, SURVEY / "command.py", "--clang=", "--scanner=", "--work=.", "--merge", "results"]
lines = [line.split() for line in project.run(*MERGE).splitlines()]
assert lines[2][:8] == ["one", "1-2", "C", "1", "0", "1", "0", "1"] and ["signed-overflow", "1", "1"] in lines, lines
assert lines[-1][0] == "one/a.c:1:"
