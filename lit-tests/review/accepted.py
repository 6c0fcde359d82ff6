"""A baseline names the added twin of a check and what is gone, and a scan lists the suppressions that do nothing."""
# RUN: %python %s %t

from project import NULL, WRAP, Project

SUMS = "void note(int);\nvoid sums(int x, int y) {\n    note(1);\n    note(x + 1 < x);\n    note(2);\n}\n"
project = Project("baseline", {"sums.c": SUMS, "null.c": NULL}).compile_all()
project.scan("--write-baseline", "known.json", status=0)
for anchor, line in [("    note(1);", 3), ("}", 6)]:
    project.write({"sums.c": SUMS.replace(anchor, f"    note(x + 1 < x);\n{anchor}")})
    assert project.places("--baseline", "known.json") == [f"sums.c:{line}"]

project.write({"sums.c": SUMS, "null.c": "int get;\n"})
text = project.scan("--baseline", "known.json", status=0)
assert "null.c: note: the accepted finding '!p' in 'get' is gone [null-deref]" in text, text
assert [entry["file"] for entry in project.report("--baseline", "known.json", status=0)["gone"]] == ["null.c"]
assert project.report("--baseline", "known.json", "sums.c", status=0)["gone"] == []

MACROS = """#define GUARD(p) if (!(p)) return 0 // NOLINT(stack-null-deref)
// NOLINTNEXTLINE(stack)
#define IDLE(x) (x)
#define LOUD(p) if (!(p)) return 0
#define OUTER(p) GUARD(p)
"""
SOURCE = f"""#include <macros.h>
int quiet(int *p) {{ int v = *p; GUARD(p); return v; }}
int nested(int *p) {{ int v = *p; OUTER(p); return v; }}
int loud(int *p) {{ int v = *p; LOUD(p); return v; }}
{WRAP.strip()} // NOLINT(stack-signed-overflw)
int used(int x) {{ return x + 1 < x; }} // NOLINT(stack)
int unused(int x) {{ return x; }} // NOLINT(stack-*)
int for_another_tool(int x) {{ return x; }} // NOLINT
"""
project = Project("nolint", {"inc/macros.h": MACROS, "a.c": SOURCE}).database([("../a.c", "cc -O2 -I../inc -c ../a.c")])
assert project.places() == ["a.c:4", "a.c:5"]
notes = [
    [(it["file"], it["line"], it["topic"]) for it in project.report(*more)["notes"]]
    for more in [[], ["--unused-suppressions"]]
]
assert notes[0] == [("a.c", 5, "MisspeltNolint")], notes
assert notes[1] == [
    *notes[0],
    *((*place, "UnusedNolint") for place in [("a.c", 5), ("a.c", 7), ("inc/macros.h", 2)]),
], notes
