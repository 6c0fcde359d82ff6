"""The text format, and the editors' matchers on real output."""
# REQUIRES: vim
# RUN: %python %s %t

import json
import re

from project import INTEGRATIONS, NULL, WRAP, Project
from remarks import CLANG, LOAD

hostile = b"int f(int *p) { int v = *p; /* \xe9 \x1b[2J */ return p ? v : 0; }\r\n"
project = Project("project", {"src/a b.c": NULL + WRAP, "hostile.c": hostile}).compile_all()
text = project.scan("src")
assert (
    "src/a b.c:4:9: warning: unstable code: '!p' is always false" in text and "4 |     if (!p)\n  |         ^" in text
)
assert "src/a b.c:3:13: note: cause: 'p' is dereferenced here" in text and "\x1b" not in text
assert "\x1b[1m" in project.scan("--color", "always")
assert "\xe9 \ufffd[2J" in project.scan("hostile.c")

remarks = project.run(CLANG, *LOAD, "-O2", "-Rpass=^stack$", "-c", "src/a b.c", "-o", "/dev/null")
expected = [
    ("src/a b.c", 4, 9, True),
    ("src/a b.c", 3, 13, False),
    ("src/a b.c", 8, 35, True),
    ("src/a b.c", 8, 29, False),
]

build, scan = (task["problemMatcher"] for task in json.loads((INTEGRATIONS / "tasks.json").read_text())["tasks"])
for output, matchers in [(remarks, build[1:]), (text, [scan])]:
    problems = []
    for line in output.splitlines():
        for matcher in matchers:
            pattern = matcher["pattern"]
            if match := re.match(pattern["regexp"], line):
                file, line_number, column = (match[pattern[part]] for part in ("file", "line", "column"))
                severity = matcher.get("severity") or match[pattern["severity"]]
                problems.append((file, int(line_number), int(column), severity == "warning"))
    assert problems == expected, problems

    project.write({"output": output})
    entries = "map(filter(getqflist(), 'v:val.valid'), '[bufname(v:val.bufnr), v:val.lnum, v:val.col, v:val.type]')"
    commands = [
        f"source {INTEGRATIONS}/stack.vim",
        "cgetfile output",
        f"call writefile([json_encode({entries})], 'list')",
        "q",
    ]
    project.run("vim", "-Nes", "-u", "NONE", "-i", "NONE", *(f"+{command}" for command in commands))
    listed = [
        (file, line, column, kind == "W")
        for file, line, column, kind in json.loads((project.root / "list").read_text())
    ]
    assert listed == expected, listed
