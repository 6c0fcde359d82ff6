"""A report of format version 1 opens, and reads like a compiler's output."""
# RUN: %python %s %t

import json
from pathlib import Path

from project import Project

stored = Path(__file__).with_name("command-report-v1.json")
EXPECTED = """\
/demo/src/a.c:1:1: remark: 'get': relies on [null-deref]
/demo/src/a.c:3:13: note: cause: the pointer is not null [null-deref]
  |
3 |     int v = *p;
  |             ^
/demo/src/a.c:9:1: remark: 'same': equivalent
/demo/src/a.c:11:1: remark: 'sum': relies on [signed-overflow]
/demo/src/a.c:14:30: note: cause: the signed arithmetic does not overflow [signed-overflow]
   |
14 |     for (int i = 0; i <= n; i++)
   |                              ^
/demo/src/step.inc:1:3: note: cause: the signed arithmetic does not overflow [signed-overflow]
  |
1 | s += i;
  |   ^
  hint: not all of these may be needed; a larger --budget may tell
/demo/src/b.c:2:1: warning: 'clamp': different
  input: n = 3, the 4 bytes at most = 0
  source: returns 0
  optimised: returns 3
/demo/src/b.c:4:1: remark: 'crashes': unknown: internal error
/demo/src/peek.h:1:1: remark: 'peek' in /demo/src/b.c: equivalent
/demo/src/peek.h:1:1: remark: 'peek' in /demo/src/a.c: relies on [null-deref]
/demo/src/peek.h:1:42: note: cause: the pointer is not null [null-deref]
  |
1 | static inline int peek(int *q) { int v = *q; return q ? v : 0; }
  |                                          ^
/demo/src/c.c: not analysed: src/c.c:1:10: fatal error: 'c.h' file not found
7 functions: 2 equivalent, 3 relies, 1 different, 1 unknown
2 with loops: 0 equivalent, 1 relies, 0 different, 1 unknown
relied on: 2 null-deref, 1 signed-overflow
2 files analysed, 1 failed (1 not C or C++)
"""
project = Project("project", {})
said = project.equiv("merge", stored, "-o", "report.txt", status=3)
assert (project.root / "report.txt").read_text() == EXPECTED
assert "warning: internal error on 'crashes'" in said and "7 functions: " in said, said
assert "\x1b[" in project.equiv("merge", stored, "--color", "always", status=3)

report = json.loads(stored.read_text())
assert project.comparison("merge", stored, stored, status=3) == report
report["failures"] = []
report["functions"][0]["name"] = "\x1b[2J"
project.write({"complete.json": json.dumps(report)})
assert "\x1b" not in project.equiv("merge", "complete.json", status=1)
report["functions"] = [function for function in report["functions"] if function["result"] != "different"]
project.write({"same.json": json.dumps(report)})
project.equiv("merge", "same.json", status=0)
