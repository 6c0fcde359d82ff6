"""GCC's verdict agrees with what the program that GCC builds does for an input that the check was meant for."""
# RUN: %python %s %t

from project import Project

# Each function gives 1 if its check fires.
CHECKS = """#include <limits.h>
volatile int sink;
int wraps(int x) { return x + 100 < x; }
int negates(int x) { if (x >= 0) return 0; if (-x < 0) return 1; sink = x; return 0; }
int shifts(int n) { sink = 1 << n; if (n >= 32) return 1; return 0; }
int ends(char *p, int n) { if (p + n < p) return 1; return 0; }
int chooses(int x) { if (x < 0) return 0; switch (x + 1) { case INT_MIN: return 1; case 5: sink = 1; } return 0; }
"""
MAIN = """#include <limits.h>
#include <stdio.h>
int wraps(int), negates(int), shifts(int), ends(char *, int), chooses(int);
int main(void) {
    printf("%d %d %d %d %d", wraps(INT_MAX), negates(INT_MIN), shifts(40), ends((char *)-2, 8), chooses(INT_MAX));
}
"""
project = Project("verdicts", {"checks.c": CHECKS, "main.c": MAIN})
name = "gcc " + project.run("gcc", "-dumpversion").split(".")[0].strip()


def findings(flags, *arguments):
    project.database([("../checks.c", f"gcc {flags} -c ../checks.c")])
    return project.report("--query-driver", "gcc", *arguments)["findings"]


seen = set()
for level in ["-O0", "-O1", "-O2", "-Os"]:
    project.run("gcc", level, "-w", "checks.c", "main.c", "-o", "program")
    fires = dict(enumerate(project.run("./program").split(), 3))
    found = findings(level)
    assert [it["line"] for it in found] == list(fires), found
    for it in found:
        if level == "-O0" and it["function"] in ("negates", "ends"):
            assert it["compiler"].startswith("clang") and "not the one that it makes when" in it["message"], it
            continue
        assert it["compiler"] == name and name in it["message"] and "clang" not in it["message"], it
        assert (it["verdict"] == "latent") == (fires[it["line"]] == "1"), (level, it)
        seen.add(it["verdict"])
assert seen == {"removed", "rewritten", "latent"}, seen

# What GCC keeps in one file, it may remove when it links.
shift = findings("-O2 -flto")[2]
assert shift["compiler"].startswith("clang"), shift
assert f"what {name} does is not established: it optimises again" in shift["message"]

before = project.snapshot()
assert findings("-O2 -flto") == findings("-O2 -flto", "--no-cache")
assert {path: file[1] for path, file in project.snapshot().items()} == {path: file[1] for path, file in before.items()}
assert name in project.scan("--query-driver", "gcc", "--format", "sarif")
assert all(it["compiler"].startswith("clang") for it in project.report()["findings"])
