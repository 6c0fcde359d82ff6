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
