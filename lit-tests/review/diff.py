"""--diff reports what the working tree introduces, reads only what may matter, and leaves the checkout alone."""
# REQUIRES: git
# RUN: %python %s %t

import json

from project import HEADER, NULL, WRAP, Project
from remarks import CLANG

CALLER = "int use(int *);\nint call(int *p) { int v = use(p); return p ? v : 0; }\n"
SUMS = "void note(int);\nvoid sums(int x, int y) {\n    note(1);\n    note(x + 1 < x);\n}\n"
SPILLS = "static " + WRAP.replace("wraps", "spills")
FILES = {
    ".gitignore": "build\nclang*\n",
    "old.c": NULL,
    "sums.c": SUMS,
    "inc/count.h": "typedef unsigned count;\n",
    "user.c": '#include "count.h"\nint full(count n) { return n + 8 < n; }\n',
    "caller.c": CALLER,
    "callee.c": "int use(int *p) { return p ? *p : 0; }\n",
    "table.c": '#include "table.def"\n#include "part.c.in"\n',
    "table.def": "typedef unsigned cell;\n",
    "part.c.in": '#include "deep.txt"\n',
    "deep.txt": "int over(cell n) { return n + 2 < n; }\n",
    "peek.h": HEADER,
    "peeks.c": '#include "peek.h"\nint peeks(int *p) { return peek(p); }\n',
    "local.c": f"int use(int *);\n{SPILLS}int local(int *p) {{ return spills(use(p)); }}\n",
    "made.c": "#define MAKE(name) int name(int *p) { return *p; }\nMAKE(made)\n",
    "near.h": "typedef unsigned near;\n",
    "inc/near.h": "typedef int near;\n",
    "near.c": '#include "near.h"\nint nearly(near n) { return n + 3 < n; }\n',
    "clang": f'#!/bin/sh\ncase "$*" in *-emit-llvm*) echo "$*" >> "$0.log";; esac\nexec {CLANG} "$@"\n',
}
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
project = Project("diff", FILES)
(project.root / "clang").chmod(0o755)
project.run("git", "init", "-q")


def introduced(edits, staged=()):
    """The places, and the sources that were analysed. `None` deletes a file."""
    for name, text in edits.items():
        (project.root / name).unlink() if text is None else project.write({name: text})
    for name in staged:
        project.run("git", "add", name)
    names = sorted(path.name for path in project.root.glob("*.c"))
    project.database([(f"../{name}", f"cc -O2 -I../inc -c ../{name}") for name in names])
    project.write({"clang.log": ""})
    before = project.snapshot()
    output = project.root.with_name("diff.json")
    project.run(
        "sh",
        "-c",
        'stack-scan "$@"; test $? -le 1',
        "sh",
        "--diff",
        "HEAD",
        "--clang",
        "./clang",
        "--no-cache",
        "-o",
        output,
    )
    after = project.snapshot()
    log = after.pop(project.root / "clang.log")[1].decode()
    assert after == {path: file for path, file in before.items() if path.name != "clang.log"}
    places = [f"{found['file']}:{found['line']}" for found in json.loads(output.read_text())["findings"]]
    if edits:
        project.run("sh", "-c", "git reset -q --hard && git clean -qf")
    return places, [name for name in names if f"-- ../{name}" in log]


assert introduced({})[0] == ["local.c:2", "old.c:4", "peek.h:2", "sums.c:4"]
project.run("git", "add", ".")
project.run(*GIT, "commit", "-qm", "Start")

assert introduced({"old.c": NULL, "notes.md": "text"}) == ([], [])
assert introduced({"old.c": "\n\n" + NULL + WRAP}) == (["old.c:10"], ["old.c"])
assert introduced({"new.c": WRAP}) == (["new.c:1"], ["new.c"])
assert introduced({"inc/count.h": "typedef int count;\n"}) == (["user.c:2"], ["user.c"])
assert introduced({"callee.c": "int use(int *p) { return *p; }\n"})[0] == ["caller.c:2"]
assert introduced({"sums.c": SUMS.replace("    note(1);", "    if (y) note(x + 1 < x);\n    note(1);")})[0] == [
    "sums.c:3"
]
assert introduced({"table.def": "typedef int cell;\n"}) == (["deep.txt:1"], ["table.c"])
assert introduced({"deep.txt": WRAP}) == (["deep.txt:1"], ["table.c"])
assert introduced({"near.h": None})[0] == ["near.c:2"]
assert introduced({"count.h": "typedef int count;\n"}, ["count.h"])[0] == ["user.c:2"]
assert introduced({"new.c": CALLER.replace("use", "made").replace("call", "other")})[0] == ["new.c:2"]
# The caller's own function of that name has not moved.
assert introduced({"callee.c": SPILLS + "int use(int *p) { return p ? spills(*p) : 0; }\n"})[0] == ["callee.c:1"]

# These only move.
assert introduced({"new.c": FILES["peeks.c"].replace("peeks", "also")})[0] == []
assert introduced({"old.c": None, "renamed.c": NULL.replace("get", "fetch")})[0] == []
assert introduced({"old.c": NULL.replace("get", "fetch")})[0] == []
assert introduced({"old.c": "", "sums.c": NULL + SUMS})[0] == []
assert introduced({"old.c": None, "renamed.c": NULL})[0] == []
assert introduced({"old.c": None, "sums.c": SUMS + NULL + WRAP})[0] == ["sums.c:13"]
assert introduced({"inc/count.h": None, "user.c": "int full(int n) { return n + 8 < n; }\n"})[0] == ["user.c:1"]

project.write({"old.c": NULL + WRAP})
assert "1 finding new since HEAD (1 more from before)" in project.scan("--diff", "HEAD")
assert "fixed 1 finding" in project.scan("--diff", "HEAD", "--fix", status=0)
assert NULL in (project.root / "old.c").read_text()
assert "git has no revision 'nowhere'" in project.scan("--diff", "nowhere", status=2)
assert "git has no revision '--output=x'" in project.scan("--diff=--output=x", status=2)
