"""Each common finding gets the fix that a person would write, and the fixed program does what was meant."""
# RUN: %python %s %t

from project import Project
from remarks import CLANG

START = "#include <limits.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdlib.h>\n"
START += "struct s { int n, *p; };\nextern int table[8];\nvoid note(int);\n"
# The parameters, the body, and the body after the fix.
CASES = [
    ("int x", "return x + 100 < x;", "return x > INT_MAX - 100;"),
    ("long x", "return x - 8 > x;", "return x < LONG_MIN + 8;"),
    ("int x", "return x + 1 > x;", "return x <= INT_MAX - 1;"),
    ("int x, int y", "return x + y < x;", "return y < 0 ? x >= INT_MIN - y : x > INT_MAX - y;"),
    ("int x", "return abs(x) < 0;", "return x == INT_MIN;"),
    ("int x", "return x < 0 && -x < 0;", "return x < 0 && x == INT_MIN;"),
    ("int x", "int s = x + 9; if (s < x) return 1; return 0;", "if (x > INT_MAX - 9) return 1; return 0;"),
    (
        "int64_t x",
        "int64_t s = x + 9; if (s < x) return 1; note(s); return 0;",
        "int64_t s; if (x > INT64_MAX - 9) return 1; s = x + 9; note(s); return 0;",
    ),
    ("char *p, unsigned n", "return p + n < p;", "return n > UINTPTR_MAX - (uintptr_t)p;"),
    ("int *p, int n", "return p + n < p;", "return (uintptr_t)p + n * sizeof *p < (uintptr_t)p;"),
    ("int *p", "int v = *p; if (!p) return 0; return v;", "int v; if (!p) return 0; v = *p; return v;"),
    ("int *p", "int v = *p; return p ? v : 0;", "int v = p ? *p : 0; return p ? v : 0;"),
    (
        "struct s *s",
        "int n = s->n; int *p = s->p; if (s == NULL) return 0; return n + *p;",
        "int n; int *p; if (s == NULL) return 0; n = s->n; p = s->p; return n + *p;",
    ),
    ("int a, int b", "a /= b; if (b == 0) return -1; return a;", "if (b == 0) return -1; a /= b; return a;"),
    ("int n, int m", "m = 1u << n; if (n > 31) return 0; return m;", "if (n > 31) return 0; m = 1u << n; return m;"),
    ("struct s *s", "s->n = 0; if (!s) return 0; return 1;", "if (!s) return 0; s->n = 0; return 1;"),
    ("int *p", "note(*p); if (!p) return 0; return 1;", "if (!p) return 0; note(*p); return 1;"),
    ("int *p", "*p = 1; if (!p) abort(); return 1;", "if (!p) abort(); *p = 1; return 1;"),
    (
        "int *p",
        "int i = 1, v = *p; if (!p) return 0; return v + i;",
        "int i = 1, v; if (!p) return 0; v = *p; return v + i;",
    ),
    (
        "int x, int y",
        "int s = x + y; if (s < x) return -1; return s;",
        "int s; if (y < 0 || x > INT_MAX - y) return -1; s = x + y; return s;",
    ),
    (
        "char *p, unsigned n",
        "char *e = p + n; if (e < p) return 0; return *e;",
        "char *e; if (n > UINTPTR_MAX - (uintptr_t)p) return 0; e = p + n; return *e;",
    ),
    ("unsigned i", "return table[i] && i < 8;", "return i < 8 && table[i];"),
]
# A fix would have to guess, invent a value, leave the operation undefined, or edit a macro.
UNFIXABLE = """int zero(int n) { return !(1 << n); }
int told(int *p) { int v = *p; note(v); return p ? 1 : 2; }
int goes_on(struct s *s) { s->n = 0; if (!s) note(1); return 1; }
int shifts(int n, int m) { m = 1u << n; if (n > 31) n = -1; return m + n; }
#define WRAPS(x) ((x) + 100 < (x))
int in_macro(int x) { return WRAPS(x); }
int in_branch(int *p) {
    int v;
    v = *p;
#ifdef TRACE
    note(v);
#endif
    if (!p) return 0;
    return v + 1;
}
"""


def source(column):
    return START + "".join(f"int f{n}({case[0]}) {{ {case[column]} }}\n" for n, case in enumerate(CASES)) + UNFIXABLE


MAIN = """#include <limits.h>
#include <stdio.h>
int f0(int), f3(int, int), f8(char *, unsigned), f10(int *), f13(int, int), table[8];
void note(int n) {}
int main(void) {
    printf("%d %d %d %d", f0(2147483600), f0(2147483547), f3(INT_MAX, 1), f8((char *)-4, 4));
    printf(" %d %d", f10(0), f13(1, 0));
}
"""
project = Project("patterns", {"a.c": source(1)}).compile_all()
found = project.report("--pedantic")["findings"]
assert [bool(it["fix"]) for it in found] == [True] * len(CASES) + [False] * 6, [(it["line"], it["fix"]) for it in found]
assert f"fixed {len(CASES)} findings in 1 file" in project.scan("--fix", "--pedantic")
for ours, wanted in zip((project.root / "a.c").read_text().splitlines(), source(2).splitlines(), strict=True):
    assert ours == wanted
assert "fixed 0 findings" in project.scan("--fix", "--pedantic")
project.write({"main.c": MAIN})
for compiler in [CLANG, "gcc"]:
    project.run(compiler, "-O2", "-Werror=declaration-after-statement", "a.c", "main.c", "-o", "program")
    assert project.run("./program") == "1 0 1 1 0 -1"

# Only what the standard has.
POINTER = "int ends(char *p, unsigned n) { return p + n < p; }\n"
for name, flags, before, after in [
    (
        "a.c",
        "-std=c89 -pedantic-errors",
        POINTER,
        "#include <stddef.h>\n\n" + POINTER.replace("p + n < p", "n > (size_t)-1 - (size_t)p"),
    ),
    (
        "a.cpp",
        "-std=c++17",
        "#include <cassert>\n#include <vector>\n" + POINTER,
        "#include <cassert>\n#include <cstdint>\n#include <vector>\n"
        + POINTER.replace("p + n < p", "n > UINTPTR_MAX - reinterpret_cast<uintptr_t>(p)"),
    ),
]:
    project = Project("standards", {name: before}).database([(f"../{name}", f"gcc -O2 {flags} -c ../{name}")])
    project.scan("--fix", "--query-driver", "gcc", status=0)
    assert (project.root / name).read_text() == after
    project.run("gcc", *flags.split(), "-fsyntax-only", name)
