"""The hook stops a commit that introduces a finding, and no other."""
# REQUIRES: git, pre-commit
# RUN: %python %s %t

import os
from pathlib import Path

from project import NULL, WRAP, Project

HOOKS = Path(os.environ["PROJECT"], ".pre-commit-hooks.yaml")


def commit(project, status=0):
    project.run("git", "add", ".")
    return project.run(
        "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "More", status=status
    )


hooks = Project("hooks", {HOOKS.name: HOOKS.read_text()})
hooks.run("git", "init", "-q")
commit(hooks)
revision = hooks.run("git", "rev-parse", "HEAD").strip()
CONFIGURATION = (
    f"repos:\n- repo: {hooks.root}\n  rev: '{revision}'\n  hooks:\n  - id: stack-scan\n    args: [-p, build]\n"
)
project = Project(
    "project", {".pre-commit-config.yaml": CONFIGURATION, ".gitignore": "build\n", "a.c": NULL}
).compile_all()
project.run("git", "init", "-q")
commit(project)
project.run("pre-commit", "install")

project.write({"a.c": "int more;\n" + NULL})
assert "Passed" in commit(project)
project.write({"a.c": WRAP + NULL})
output = commit(project, status=1)
assert "a.c:1:35: warning: unstable code" in output and "null-deref" not in output, output
