"""The concrete input of a finding makes a sanitizer report the same behaviour."""
# REQUIRES: sanitizers
# RUN: %python %s %t

import re
import subprocess
import sys
from pathlib import Path

from remarks import CLANG, check, run

# The parameters, the body, and what the sanitizer says.
FUNCTIONS = [
    ("int x", "return x + 100 < x;", "signed integer overflow"),
    ("int a, int b", "return a + b < a;", "signed integer overflow"),
    ("long a, long b", "if (b <= 0) return 0; return a * b / b != a;", "signed integer overflow"),
    ("int mode, int a", "if (mode != 77) return 0; return a < 0 && -a < 0;", "negation of"),
    ("int a, int b", "if (!b) return 0; int q = a / b; return a < 0 && b < 0 && q < 0;", "cannot be represented"),
    ("int *p", "int v = *p; return p ? v : 0;", "null pointer"),
    ("char *p", "return p + 100 < p;", "overflowed"),
    ("unsigned n", "unsigned q = 9 / n; return n ? q : 0;", "division by zero"),
    ("int n", "return !(1 << n);", "shift exponent"),
    ("int i", "static int a[8]; int v = a[i]; return i >= 8 ? 0 : v;", "out of bounds"),
    ("long i", "char *p = calloc(8, 1); int v = p[i]; return i >= 8 ? 0 : v;", "heap-buffer-overflow"),
    ("unsigned v", "return __builtin_clz(v) == 32;", "passing zero"),
    ("double d", "int n = d; return d >= 2147483648.0 ? 0 : n;", "outside the range"),
    ("int *p", "int v = *p; return (long)p & 3 ? 0 : v;", "misaligned address"),
    ("char *s", "int n = strlen(s); return s ? n : 0;", "null pointer passed"),
]
source, program = Path(f"{sys.argv[1]}.c"), f"{sys.argv[1]}.out"
# Older runtimes crash at random when the kernel randomises too many address bits.
fixed_addresses = [] if subprocess.run(["setarch", "-R", "true"]).returncode else ["setarch", "-R"]
for parameters, body, complaint in FUNCTIONS:
    text = f"#include <stdlib.h>\n#include <string.h>\nint f({parameters}) {{ {body} }}\n"
    source.write_text(text)
    (finding,) = check(source, "-O2")
    values = dict(pair.split(" = ") for pair in re.search("meant to fire for (.*?);", finding.text)[1].split(", "))
    typed = [re.fullmatch(r"(.*?)(\w+)", parameter).groups() for parameter in parameters.split(", ")]
    arguments = ", ".join(f"({type_}){values[name]}" for type_, name in typed)
    source.write_text(f"{text}int main(void) {{ f({arguments}); }}\n")
    sanitizer = "address" if "heap" in complaint else "undefined"
    run([CLANG, "-w", f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", source, "-o", program])
    replay = subprocess.run([*fixed_addresses, program], capture_output=True, text=True, timeout=60)
    assert complaint in replay.stderr, (body, arguments, replay.stderr)
