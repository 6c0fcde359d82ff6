"""The HTML report in a real browser: the filters work, and source text stays text."""
# REQUIRES: chromium
# RUN: %python %s %t

from chromium import MARKUP, look
from project import LATENT, NULL, WRAP, Project

project = Project("project", {"<b>.c": NULL.replace("(!p)", f"(!p) // {MARKUP}") + WRAP + LATENT}).compile_all()
project.scan("-o", "report.html")
seen = look(project, "report.html", [("verdict", "removed"), ("kind", "null-deref"), ("verdict", "latent")])
assert seen["counts"] == [3, 2, 1, 0], seen
assert seen["marked"][:2] == [f"    if (!p) // {MARKUP}", "    int v = *p;"]
assert seen["title"] == "Stack: project" and seen["images"] == 0
assert seen["underlined"][:2] == ["!p", "x + 100 < x"], seen
assert "int wraps(int x) { return x > INT_MAX - 100; }" in seen["added"], seen

project = Project("paths", {"a.c": WRAP, "lib/a.c": NULL, "lib/b.c": LATENT}).compile_all()
project.scan("-o", "report.html")
assert look(project, "report.html", [("path", "lib/"), ("path", "a.c"), ("index", "a.c")])["counts"] == [3, 2, 2, 1]
