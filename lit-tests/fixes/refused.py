"""A wrong fix is refused by the proof. Each is planted through a macro that the right fix would use."""
# RUN: %python %s %t

from project import Project


def fix(limit, body="return x + 100 < x;"):
    text = f"#include <limits.h>\n#undef INT_MAX\n#define INT_MAX {limit}\nint next(void);\nint f(int x) {{ {body} }}\n"
    [found] = Project("refused", {"a.c": text}).compile_all().report()["findings"]
    return found["fix"] and found["fix"]["description"]


assert fix("2147483647") == "test 'x > INT_MAX - 100' instead"
# It would fire for a sum that fits.
assert fix("2147483646") is None
# These do the same wherever the old code was defined, and leave no finding, but miss sums that wrap.
assert fix("2147483648L") is None
assert fix("2147483747L") is None
assert fix("(next(), 2147483647)") is None

STORED = "int s = x + 100; if (s < x) return -1; return s;"
assert fix("2147483647", STORED)
assert fix("2147483648L", STORED) is None
