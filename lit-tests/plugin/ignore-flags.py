"""With ignore-flags, the code is also analysed as it would be without the flags that define its behaviour."""
# RUN: %python %s %t

import os

from project import Project
from remarks import CLANG, LOAD, REMARKS

SOURCE = """int late(int *p) { int v = *p; return p ? v : -1; }
int wraps(int x) { return x + 100 < x; }
int patch(int *p) { *p = 0; *(short *)p = 1; return *p == 0; }
int divides(int a, int b) { int q = a / b; return b ? q : 0; }
int by_unsigned(int x) { return (int)(x + 100u) < x; }
"""
FLAGS = ["-O2", "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks"]
KEPT = "kept: the build's flags keep the test"
project = Project("kernel", {"a.c": SOURCE, "main.c": "int main(void) { return 0; }\n"})


def build(options, *flags):
    project.environment["STACK_OPTIONS"] = options
    said = project.run(CLANG, *LOAD, *REMARKS, "-Rpass-missed=^stack$", *flags)
    findings = [line for line in said.splitlines() if "unstable code" in line]
    return said, sorted((int(line.split(":")[1]), KEPT in line) for line in findings)


def files():
    return {path.name: path.read_bytes() for path in project.root.glob("a.*")}


# Nothing that the build writes is changed.
outputs = ["-c", "a.c", "-MD", "-g", "-gsplit-dwarf", "-fstack-usage", "--coverage", "-frandom-seed=1"]
assert build("", *FLAGS, *outputs)[1] == [(4, False)]
before = files()
everything = [(1, True), (2, True), (3, True), (4, False)]
assert build("ignore-flags", *FLAGS, *outputs)[1] == everything and files() == before

for more in (["-c", "-flto"], ["-S"], ["-c", "-fno-integrated-cc1"], ["main.c", "-o", "program"]):
    assert build("ignore-flags", *FLAGS, "a.c", *more)[1] == everything, more
assert build("ignore-flags", "-O2", "-c", "a.c")[1] == [(line, False) for line, _ in everything]

# Where the source cannot be read again, it says so.
project.write({"all.h": "int other(void);\n"})
project.run(CLANG, *FLAGS, "-x", "c-header", "all.h", "-o", "all.pch")
said, found = build("ignore-flags", *FLAGS, "-c", "a.c", "-include-pch", "all.pch")
assert found == everything or ("ignore-flags was not applied: clang fails" in said and found == [(4, False)]), said
project.run(CLANG, "-S", "-emit-llvm", "a.c")
said = project.run("opt", f"-load-pass-plugin={os.environ['PLUGIN']}", "-passes=stack",
                   "-pass-remarks-missed=stack", "-disable-output", "a.ll")
assert "ignore-flags was not applied: it needs clang" in said, said

del project.environment["STACK_OPTIONS"]
project.database([("../a.c", ["cc", *FLAGS, "-c", "../a.c"])])
report = project.report("--options", "ignore-flags")
assert [finding["verdict"] == "kept" for finding in report["findings"]] == [True, True, True, False]
