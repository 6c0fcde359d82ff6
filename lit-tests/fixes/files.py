"""Fixes keep a file as it was saved, spare one that has changed, and are the same in a patch, JSON and SARIF."""
# REQUIRES: git
# RUN: %python %s %t

import json

from project import HEADER, WRAP, Project
from remarks import CLANG

BEFORE = """/* D\xe9j\xe0 */
#include <assert.h>

int get(int *p, int x)
{
\tx = *p + x; /* caf\xe9 */

\t/* Nothing to read. */
\tif (!p) {
\t\treturn 0;
\t}

\tassert(x);
\treturn x + 1 < x;
}"""
AFTER = """/* D\xe9j\xe0 */
#include <assert.h>
#include <limits.h>

int get(int *p, int x)
{
\t/* Nothing to read. */
\tif (!p) {
\t\treturn 0;
\t}

\tx = *p + x; /* caf\xe9 */

\tassert(x);
\treturn x > INT_MAX - 1;
}"""
for encoding, ending in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("latin-1", "\r\n"), ("utf-8", "\r")]:
    before, after = (text.replace("\n", ending).encode(encoding) for text in (BEFORE, AFTER))
    project = Project("saved", {"real/a b.c": before})
    path = project.root / "real/a b.c"
    path.chmod(0o640)
    (project.root / "link.c").symlink_to(path)
    project.database([("../link.c", "cc -O2 -c ../link.c")])
    project.scan("--fix-diff", "-o", "fixes.patch")
    assert path.read_bytes() == before
    project.run("git", "init", "-q")
    project.run("git", "apply", "fixes.patch")
    assert path.read_bytes() == after, (encoding, path.read_bytes())
    path.write_bytes(before)
    path.chmod(0o640)
    assert "fixed 2 findings in 1 file" in project.scan("--fix", status=0)
    assert (
        path.read_bytes() == after and path.stat().st_mode & 0o777 == 0o640 and (project.root / "link.c").is_symlink()
    )

project = Project("formats", {"a.c": "\ufeff" + WRAP.strip()}).compile_all()
FIXED = "#include <limits.h>\n\nint wraps(int x) { return x > INT_MAX - 100; }"
[found] = project.report()["findings"]
assert "".join(edit["new"] for edit in found["fix"]["edits"]) == FIXED
project.scan("-o", "report.sarif")
[result] = json.loads((project.root / "report.sarif").read_text())["runs"][0]["results"]
last = result["fixes"][0]["artifactChanges"][0]["replacements"][-1]
assert last["deletedRegion"] == {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": len(WRAP)}, last
assert result["partialFingerprints"]["primaryLocationLineHash"].endswith(":1")
assert project.report("--no-fixes")["findings"][0]["fix"] is None
project.scan("--write-baseline", "known.json", status=0)
assert "fixed 0" in project.scan("--fix", "--baseline", "known.json", status=0)
project.scan("--fix", status=0)
assert (project.root / "a.c").read_text() == "\ufeff" + FIXED

# The file is edited while its fix is being proved.
EDITING = f'#!/bin/sh\n[ -z "$STACK_EXPORT" ] || echo "int more;" >> ../a.c\nexec {CLANG} "$@"\n'
project = Project("edited", {"a.c": WRAP, "clang": EDITING}).compile_all()
(project.root / "clang").chmod(0o755)
assert "a.c has changed since it was scanned" in project.scan("--fix", "--clang", "./clang")
assert (project.root / "a.c").read_text().startswith(WRAP + "int more;")

# A header is fixed once, and only if the fix is right for each source that has the finding.
USER = '#include "shared.h"\nint NAME(int *p, T x) { return peek(p) + wraps(x); }\n'
shared = HEADER + "static inline int wraps(T x) { return x + 1 < x; }\n"
project = Project("header", {"shared.h": shared, "a.c": USER, "b.c": USER})
project.database(
    [(f"../{name}.c", f"cc -O2 -DNAME={name} -DT={t} -c ../{name}.c") for name, t in [("a", "int"), ("b", "long")]]
)
assert "fixed 1 finding in 1 file" in project.scan("--fix")
assert (project.root / "shared.h").read_text() == shared.replace("v = *q", "v = q ? *q : 0")
