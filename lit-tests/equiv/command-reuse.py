"""The cache and shards."""
# RUN: %python %s %t

import os
import re
import shutil
from pathlib import Path

from project import HEADER, NULL, WRAP, Project

uses = '#include "peek.h"\nint use(int *p) { return peek(p); }\n'
files = {"peek.h": HEADER, "a.c": NULL, "b.c": uses + WRAP, "c.c": uses.replace("use", "again")}
project = Project("project", files).compile_all()


def proved(*arguments, program="stack-equiv"):
    """The functions that the prover was asked about."""
    log = project.run("env", "STACK_LOG=stack_equiv=info", program, *arguments)
    return sorted(re.findall(r'compare\{function="(\w+)"\}: stack_equiv::answer: close', log))


EVERYTHING = ["again", "get", "peek", "peek", "use", "wraps"]
assert proved("--function", "use") == ["use"]
assert proved("--function", "use") == []
assert proved() == [name for name in EVERYTHING if name != "use"]
first = project.comparison()
assert "reused 3 of 3" in project.equiv() and proved("--function", "get") == []
assert proved("--no-cache") == EVERYTHING and proved() == EVERYTHING
assert proved("--budget", "999") == EVERYTHING
assert project.comparison() == first

project.write({"peek.h": "\n" + HEADER})
assert proved() == [name for name in EVERYTHING if name != "get"]
assert "peek.h:3 peek" in project.functions()
project.write(files)
for entry in project.cache.rglob("*.json"):
    entry.write_text(entry.read_text()[:50])
assert project.comparison() == first

# Another build of the program has another prover.
other = Path(shutil.copy(shutil.which("stack-equiv"), project.root / "build"))
assert proved("--plugin", os.environ["PLUGIN"], program=other) == []
other.write_bytes(other.read_bytes() + b"\0")
assert proved("--plugin", os.environ["PLUGIN"], program=other) == EVERYTHING

# An edit depends on both files, and shares no result with the optimiser's comparison.
project.write({"old/b.c": files["b.c"], "old/peek.h": HEADER})
assert proved("b.c") == proved("--before", "old/b.c", "b.c") == ["peek", "use", "wraps"]
assert proved("b.c") == proved("--before", "old/b.c", "b.c") == []
for header in ("old/peek.h", "peek.h"):
    project.write({header: HEADER + "\n"})
    assert proved("--before", "old/b.c", "b.c") == ["peek", "use", "wraps"], header
project.write(files)

for index in (1, 2, 3, 4):
    project.equiv("--shard", f"{index}/4", "-o", f"{index}.json")
assert project.comparison("merge", "3.json", "1.json", "4.json", "2.json") == first
assert "shard 2/4 is missing" in project.equiv("merge", "1.json", "3.json", status=2)
project.equiv("--shard", "2/4", "--budget", "999", "-o", "2.json")
assert "come from different" in project.equiv("merge", "1.json", "2.json", "3.json", "4.json", status=2)
project.equiv("--before", "a.c", "a.c", "-o", "edit.json")
project.equiv("a.c", "-o", "whole.json")
assert "only one was made with --before" in project.equiv("merge", "whole.json", "edit.json", status=2)
