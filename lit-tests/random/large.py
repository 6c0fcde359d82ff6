"""Deep and wide functions need no stack, and a huge one is skipped by name while the others are checked."""
# RUN: %python %s %t.c

import sys
from pathlib import Path

from remarks import CLANG, LOAD, REMARKS, parse, run


def chain(name, length):
    return f"int {name}(unsigned x, int y) {{" + "x = x + 3 ^ 5;" * length + "return x == 7 && y + 1 < y; }\n"


diamonds = (
    "int wide(int *a, int x) {"
    + "".join(f"if (x + a[{i}] > 0) x ^= a[{i + 1}];" for i in range(3000))
    + "return x; }\n"
)
Path(sys.argv[1]).write_text((chain("deep", 20_000) + chain("huge", 70_000) + diamonds).replace(";", ";\n"))
command = [CLANG, *LOAD, *REMARKS, "-Rpass-missed=^stack$", "-c", sys.argv[1], "-o", "/dev/null"]
_, output = run(["bash", "-c", 'ulimit -s 1024 && exec "$@"', "-", *command], "discard-module")
assert [finding.line for finding in parse(output)] == [20_001], output
assert "function 'huge' was skipped: it has 2800" in output and "undecided" not in output, output

# Thousands of variables and exits take memory in proportion. Where all meet, some are given up, with a note.
names = [f"v{i}" for i in range(12_000)]
exits = "".join(f"{name} = more(); if ({name}) goto out;\n" for name in names)
declared = f"int more(void);\nint many(int x) {{ if (x + 1 < x) return 0; int {' = 0, '.join(names)} = 0;\n"
for ending, is_given_up in [("", False), ("".join(f"x ^= {name};\n" for name in names), True)]:
    Path(sys.argv[1]).write_text(f"{declared}{exits}out: {ending} return x; }}\n")
    _, output = run(["bash", "-c", 'ulimit -d 400000 && exec "$@"', "-", *command], "discard-module")
    assert [finding.line for finding in parse(output)] == [2] and ("too many variables" in output) == is_given_up, (
        output
    )
