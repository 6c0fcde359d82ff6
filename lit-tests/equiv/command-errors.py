"""Bad input is named, a file that fails hides no other, and no output replaces an input."""
# RUN: %python %s %t

from project import WRAP, Project

files = {"a.c": '#include "table.inc"\n' + WRAP, "table.inc": "", "b.c": '#include "b.h"\nint f( {\n', "b.h": ""}
project = Project("project", {**files, "notes.txt": WRAP, "bad.ll": "define oops\n", "flags": "-O1"}).compile_all()
project.equiv("a.c", "-o", "report.json")
project.scan("a.c", "-o", "scan.json")
project.write({"future.json": '{"version": 2}', "broken/compile_commands.json": "[{"})
(project.root / "link.txt").symlink_to("a.c")
before = project.snapshot()
for arguments, words in {
    "missing.c": "cannot read missing.c",
    "build": "put -p before it",
    "notes.txt": "notes.txt is not C, C++ or LLVM's IR",
    "--before missing.c a.c": "cannot read missing.c",
    "--before notes.txt a.c": "notes.txt is not C",
    "--before a.c": "takes one newer file, not 0",
    "--before a.c a.c b.c": "takes one newer file, not 2",
    "--before a.c a.c -p build": "cannot be used with",
    "-p nowhere": "compile_commands.json does not exist",
    "-p broken": "compile_commands.json:1:2: not a valid compilation database",
    "-p build notes.txt": "not compiled by any entry",
    "a.c --function warps": "no function is called 'warps'",
    "a.c --budget 0": "invalid value",
    "a.c -- -I": "ends after -I",
    "a.c --plugin a.c": "not Stack's plugin",
    "a.c -o nowhere/report.json": "its directory does not exist",
    "merge scan.json": "not a valid report of stack-equiv",
    "merge future.json": "format version 2; upgrade stack-equiv",
    "a.c -o a.c": "will not write",
    "a.c -o link.txt": "will not write",
    "a.c -o table.inc": "will not write",
    "b.c -o b.h": "will not write",
    "a.c -o flags -- @flags": "will not write",
    "--before notes.txt a.c -o notes.txt -- -xc": "will not write",
    "-o build/compile_commands.json": "will not write",
    "merge report.json -o report.json": "will not write",
}.items():
    said = project.equiv(*arguments.split(), status=2)
    assert words in said, (arguments, said)
assert "will not write" in project.run("sh", "-c", "stack-equiv a.c >> a.c", status=2)
assert project.snapshot() == before

report = project.comparison(status=3)
assert [function["name"] for function in report["functions"]] == ["wraps"]
assert [failure["file"] for failure in report["failures"]] == ["b.c"] and "b.c:2:" in report["failures"][0]["reason"]
assert "bad.ll:1:" in project.equiv("--before", "bad.ll", "a.c", status=3)
assert "the plugin did not run" in project.equiv("a.c", "--", "-Xclang", "-disable-llvm-passes", status=3)
assert project.functions("notes.txt", "--", "-x", "c") == ["notes.txt:1 wraps"]
