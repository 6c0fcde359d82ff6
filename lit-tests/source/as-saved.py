"""Files as people save and build them give the findings of a clean file."""
# RUN: %python %s %t

import shutil
import sys
from pathlib import Path

from remarks import CLANG, LOAD, REMARKS, check, parse, run

HEADER = """static inline int peek(int *q) { int v = *q; return q ? v : 0; }
#define NAME(p) ((p) ? 1 : 0)
#define unlikely(c) __builtin_expect(!!(c), 0)
"""
SOURCE = """int first(int x) { return x + 1 < x; }
#include "inc/peek.h"
int second(int *p)
{
    int v = *p + peek(p + 1) + NAME(p);
    /* note */ if (unlikely(!p))
        return 0;
    return v + 1 < v; // NOLINT(stack)
}
"""
root = Path(sys.argv[1])


def project(folder, encode=str.encode):
    folder = root / folder
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "src/inc").mkdir(parents=True)
    (folder / "build").mkdir()
    (folder / "src/main.c").write_bytes(encode(SOURCE))
    (folder / "src/inc/peek.h").write_bytes(encode(HEADER))
    return folder


def outline(findings):
    return [(Path(f.file).name, f.line, f.text, [(c.line, c.text) for c in f.causes]) for f in findings]


clean = outline(check("main.c", "-O2", cwd=project("clean") / "src"))
assert [entry[:2] for entry in clean] == [("main.c", 1), ("main.c", 6), ("peek.h", 1)], clean

for name, encode in {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "latin-1": lambda text: text.replace("note", "d\xe9j\xe0").encode("latin-1"),
    "dossier \xe9t\xe9 \u6587": lambda text: text.replace("note", "\u6587\u4ef6").encode(),
}.items():
    assert outline(check(project(name, encode) / "src/main.c", "-O2")) == clean, name

folder = project("mapped")
for source in ["../src/main.c", folder / "src/main.c"]:
    for flags in [
        [],
        [f"-ffile-prefix-map={folder}=/elsewhere"],
        [f"-ffile-prefix-map={folder}=."],
        [f"-fdebug-prefix-map={folder}/src=lib", "-g"],
        [f"-ffile-prefix-map={folder}/="],
        ["-ffile-prefix-map=../src=lib"],
        ["-fdebug-compilation-dir=/nowhere"],
    ]:
        assert outline(check(source, "-O2", *flags, cwd=folder / "build")) == clean, (source, flags)

# A system header is known by its path.
hidden = check("main.c", "-O2", cwd=folder / "src", options="system-prefix=inc")
assert outline(hidden) == clean[:2]
shown = check("main.c", "-O2", cwd=folder / "src", options="system-prefix=inc,pedantic")
assert any(finding.file.endswith("peek.h") for finding in shown)

# Without the text the IR decides, and a missed remark says so.
piped = b"#define NAME(p) ((p) ? *(p) : 0)\nint f(int *p) { int v = *p + NAME(p);\nif (!p) return 0;\nreturn v; }"
command = [CLANG, *LOAD, *REMARKS, "-Rpass-missed=^stack$", "-O2", "-xc", "-", "-c", "-o", "/dev/null"]
_, output = run(command, input=piped)
assert len(parse(output)) == 1 and "judged from the IR alone" in output, output
