"""The options that stand for flags of GCC's, which clang lacks or reads differently."""
# RUN: %python %s

from remarks import check

POINTER = b"int wraps(char *p, unsigned n) { return p + n < p; }\n"
FIELDS = b"""struct flags { int level : 4; unsigned count : 4; };
int table[8];
int level(struct flags *f) { return table[f->level == 15 ? 0 : 1] + 8 / (f->level == 15); }
int other(int *p) { int v = *p; return p ? v : 0; }
"""


def lines(text, options, *flags):
    found = check("-", "-xc", "-O2", "-fno-discard-value-names", *flags, options=options, input=text)
    return [finding.line for finding in found]


assert lines(POINTER, "") == [1] and lines(POINTER, "wrapv-pointer") == []
assert lines(POINTER, "no-wrapv-pointer", "-fwrapv") == [1]
assert lines(FIELDS, "") == [3, 4] and lines(FIELDS, "unsigned-bitfields") == [4]
