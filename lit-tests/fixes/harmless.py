"""A fix is right for every compile of its file, and loses nothing that another build or a reader needs."""
# RUN: %python %s %t

from project import WRAP, Project


def fixed(files, commands=None, *arguments):
    """The first file after --fix."""
    project = Project("harmless", files)
    if commands:
        project.database([(f"../{name}", f"{start} -O2 -c ../{name}") for name, start in commands])
    else:
        project.compile_all()
    assert project.report("--no-fixes")["findings"]
    project.run("sh", "-c", 'stack-scan --fix "$@"; test $? -le 1', "sh", *arguments)
    return (project.root / next(iter(files))).read_text()


def is_left(text, *others, **more):
    return fixed({"a.h" if more else "a.c": text, **more.get("users", {})}, *others) == text


# The other compile has no finding, and the fix would change what it does.
COUNT = '#include "count.h"\nstatic inline int full(struct c *c) { return c->n + 1 < c->n; }\n'
USERS = {
    "count.h": "struct c { T n; };\n",
    "a.c": '#include "a.h"\nint NAME(struct c *c) { return full(c); }\n',
    "b.c": '#include "a.h"\nint other(struct c *c) { return full(c); }\n',
}
for other in ["a.c", "b.c"]:
    assert not is_left(COUNT, [("a.c", "cc -DT=int"), (other, "cc -DT=int -fwrapv -DNAME=n")], users=USERS)
    assert is_left(COUNT, [("a.c", "cc -DT=int"), (other, "cc -DT=unsigned -DNAME=n")], users=USERS)
assert fixed({"a.h": COUNT, **USERS}, [("a.c", "cc -DT=int"), ("b.c", "cc -DT=unsigned")], "a.c") == COUNT

# Another instance or target may have another width.
TEMPLATE = "template <class T> bool wraps(T x) { return x + 1 < x; }\ntemplate bool wraps(int);\n"
assert fixed({"a.cpp": TEMPLATE}, [("a.cpp", "c++")]) == TEMPLATE
assert is_left("typedef long offset;\nint wraps(offset x) { return x + 1 < x; }\n")

# A header for both languages stays one, and its include is for both.
ENDS = """#ifndef A_H
#define A_H
#ifdef __cplusplus
extern "C" {
#endif
static inline int ends(char *p, unsigned n) { return p + n < p; }
#ifdef __cplusplus
}
#endif
#endif
"""
AFTER = ENDS.replace("A_H\n#ifdef", "A_H\n#include <stdint.h>\n\n#ifdef")
user = '#include "a.h"\nint use(char *p, unsigned n) { return ends(p, n); }\n'
ours = fixed({"a.h": ENDS, "a.cpp": user}, [("a.cpp", "c++")])
assert ours == AFTER.replace("p + n < p", "n > UINTPTR_MAX - (uintptr_t)p"), ours
ours = fixed({"a.c": WRAP + "int ends(char *p, unsigned n) { return p + n < p; }\n"})
assert ours.startswith("#include <limits.h>\n#include <stdint.h>\n\nint"), ours

# In another build the read must stay under the lock.
LOCKED = "int get(int *p, int v) {\n  LOCK(p);\n  v = *p;\n  UNLOCK(p);\n  if (!p) return 0;\n  return v;\n}\n"
for body in ["", "do {} while (0)", "((void)(p))"]:
    assert is_left(f"#define LOCK(p) {body}\n#define UNLOCK(p) {body}\n{LOCKED}")

# The second test was meant for the new member.
TYPO = """struct s { struct { int *p; } *next; };
int *make(void);
int grow(struct s *s) {
    if (s->next == 0) return 1;
    int *p = make();
    s->next->p = p;
    if (s->next == 0) return 1;
    return 0;
}
"""
assert is_left(TYPO)
assert not is_left(TYPO.replace("    if (s->next == 0) return 1;\n", "", 1))

# No comment is lost, and no warning is new.
assert is_left("int table[8];\nint has(unsigned i) { return table[i] && /* in range */ i < 8; }\n")
assert is_left("int wraps(int x) { return x + 1 /* next */ < x; }\n")
assert is_left("int wraps(int x, int y) { int s = x + 9, t = y; if (s < x) return t; return 0; }\n")
