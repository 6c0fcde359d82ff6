"""Each kind of verdict reaches the report, with its causes in the first version's files."""
# RUN: %python %s %t

from project import WRAP, Project

files = {
    "old.c": '#include "wraps.h"\nint same(int x) { return x; }\nint changed(int x) { return x == 7; }\n',
    "wraps.h": "\n" + WRAP,
    "new.c": "int wraps(int x) { return 0; }\nint same(int y) { return ~~y; }\nint changed(int x) { return 0; }\n",
}
project = Project("project", files)
report = project.comparison("--before", "old.c", "new.c", status=1)
wraps, same, changed = report["functions"]
assert (same["result"], same["kinds"], same["causes"], same["input"]) == ("equivalent", [], [], None), same
assert (wraps["result"], wraps["kinds"], wraps["is_minimal"]) == ("relies", ["signed-overflow"], True), wraps
[cause] = wraps["causes"]
assert (wraps["file"], cause["file"], cause["line"], cause["column"]) == ("new.c", "wraps.h", 2, WRAP.index("+") + 1)
assert WRAP.rstrip() in cause["excerpt"]["lines"]
assert changed["result"] == "different" and changed["input"]["parts"] == [{"name": "x", "value": "7"}], changed
assert (changed["input"]["first"], changed["input"]["second"]) == ("returns 1", "returns 0")

assert "reused 1 of 1" in project.equiv("--before", "old.c", "new.c", status=1)
assert project.comparison("--before", "old.c", "new.c", status=1) == report
assert "wraps.h:2:1: remark: 'wraps': relies on [signed-overflow]" in project.equiv("old.c")
