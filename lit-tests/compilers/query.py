"""--query-driver runs the compilers that match and no other, once for each set of flags, and clang reads as they do."""
# RUN: %python %s %t

from project import WRAP, Project

LOGGED = '#!/bin/sh\necho "$@" >> "$0.log"\nexec gcc "$@"\n'
BRANCHES = f"""#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <math.h>
#if __GNUC__ >= 5 && !defined __clang__
{WRAP}#else
{WRAP}#endif
"""
files = {"a.c": BRANCHES, "b.c": "int b;\n", "c.c": "int c;\n", "d.c": "int d;\n"}
project = Project("query", {**files, "sdk/gcc": LOGGED, "other/gcc": LOGGED})
for compiler in ["sdk/gcc", "other/gcc"]:
    (project.root / compiler).chmod(0o755)


def runs(compiler):
    log = project.root / f"{compiler}.log"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return lines


project.database([("../a.c", "../sdk/gcc -O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -c ../a.c")])
assert project.places() == ["a.c:8"] and not runs("sdk/gcc")
report = project.report("--query-driver", "sdk/*")
assert [found["line"] for found in report["findings"]] == [6] and not report["notes"], report
assert runs("sdk/gcc")

project.database(
    [
        ("../b.c", "../sdk/gcc -O2 -DB -c ../b.c -o b.o"),
        ("../c.c", "../sdk/gcc -O2 -DC -c ../c.c -o c.o"),
        ("../d.c", "../other/gcc -O2 -c ../d.c"),
    ]
)
project.scan("--query-driver", f"{project.root}/sdk/**", status=0)
assert len(runs("sdk/gcc")) == 1 and not runs("other/gcc")
# A bare name stands for the program on PATH.
assert "matches no installed compiler" in project.scan("--query-driver", "gcc", status=0)
assert not runs("sdk/gcc") and not runs("other/gcc")

# Some flags make GCC run other programs.
project.write({"other/cc1": LOGGED, "own.specs": "*cc1:\n-O2\n"})
for flag in ["-B../other", "-specs=../own.specs"]:
    project.database([("../a.c", f"../sdk/gcc -O2 {flag} -c ../a.c")])
    assert [note["topic"] for note in project.report("--query-driver", "sdk/*")["notes"]] == ["NotQueried"]
    assert not runs("sdk/gcc")
project.database([("../a.c", "../sdk/gcc -O2 -fplugin=x.so -wrapper ../other/gcc -c ../a.c")])
assert project.places("--query-driver", "sdk/*") == ["a.c:6"]
assert not any("x.so" in line for line in runs("sdk/gcc")) and not runs("other/gcc")

# A branch that only GCC can compile costs a note, and not the file.
NESTED = "int outer(void) { int inner(void) { return 0; } return inner(); }"
project.write({"a.c": f"#ifndef __clang__\n{NESTED}\n#endif\n{WRAP}"})
report = project.report("--query-driver", "sdk/*")
assert len(report["findings"]) == 1 and [note["topic"] for note in report["notes"]] == ["ReadAsClang"]
