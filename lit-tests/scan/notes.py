"""The plugin's notes and spans reach every format, and a check keeps its fingerprint however its file is encoded."""
# RUN: %python %s %t

from pathlib import Path

from project import NULL, Project

VECTOR = "typedef int four __attribute__((vector_size(16)));\nvoid twice(four *v) { *v += *v; }\n"
project = Project("notes", {"null.c": NULL, "vector.c": VECTOR, "lost.c": '#line 1 "gone.y"\n' + NULL}).compile_all()
report = project.report()
assert [(note["file"], note["line"], note["topic"]) for note in report["notes"]] == [
    ("build/gone.y", 4, "NoSource"),
    ("vector.c", 2, "Unmodelled"),
]
spans = {finding["file"]: finding["span"] for finding in report["findings"]}
assert spans == {"build/gone.y": None, "null.c": {"start": {"line": 4, "column": 9}, "end": {"line": 4, "column": 11}}}
for form in ("text", "sarif", "html"):
    output = project.scan("--format", form)
    assert all(note["message"] in output for note in report["notes"]), form
assert [note["topic"] for note in project.report("--exclude", "vector.c")["notes"]] == ["NoSource"]

project.run("sh", "-c", "for n in 1 2; do stack-scan --shard $n/2 --format json -o $n.json; done; true")
assert project.report("merge", "1.json", "2.json")["notes"] == report["notes"]

legacy = b"""int wraps(int x) { return x + (int)sizeof "\x93\x82\xa0\x94" < x; }
int halves(int x) { return x / 0; } // \x93\xe9t\xe9\x94
"""
project = Project("legacy", {"legacy.c": legacy}).compile_all()
baseline = Path(__file__).with_name("release-1") / "not-utf-8.json"
assert len(project.report("--baseline", baseline, status=0)["baselined"]) == 2
