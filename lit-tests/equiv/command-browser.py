"""The HTML report in a real browser: causes stand beside their lines, the filters work, and text stays text."""
# REQUIRES: chromium
# RUN: %python %s %t

import json
from pathlib import Path

from chromium import MARKUP, look
from project import Project

report = json.loads(Path(__file__).with_name("command-report-v1.json").read_text())
functions = {function["name"]: function for function in report["functions"]}
functions["get"]["excerpt"]["lines"][2] += MARKUP
functions["same"].update(name=MARKUP, symbol='"><img>')
functions["crashes"]["reason"] = report["failures"][0]["reason"] = MARKUP
functions["clamp"]["input"].update(parts=[{"name": MARKUP, "value": MARKUP}], second=MARKUP)
project = Project("project", {"report.json": json.dumps(report)})
project.equiv("merge", "report.json", "-o", "report.html", status=3)

choices = [("result", "different"), ("result", "relies"), ("kind", "null-deref"), ("result", "unknown")]
seen = look(project, "report.html", choices)
assert seen["counts"] == [7, 1, 3, 2, 0], seen["counts"]
assert seen["marked"][:2] == ["    int v = *p;" + MARKUP, "null-derefthe pointer is not null"], seen["marked"]
assert "Cause at src/step.inc:1:3" in seen["text"]
assert seen["text"].count(MARKUP) == 7 and seen["title"] == "Stack: demo" and seen["images"] == 0
