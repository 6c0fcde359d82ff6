"""What docs/architecture.md says of the code's layout is true."""
# RUN: %python %s

import graphlib
import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

root = Path(os.environ["PROJECT"])
metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=root)
crates = {Path(package["manifest_path"]).parent.name: package for package in json.loads(metadata)["packages"]}


def code(path):
    """Without comments and unit tests."""
    return re.sub(r"//.*", "", path.read_text().split("#[cfg(test)]\nmod tests")[0])


def imported(module, text):
    """The paths, from the crate's root, that a module names."""
    for start, rest in re.findall(r"\b(crate|super(?:::super)*)::((?:\w+::)*(?:\w+|\{[^;]*\}))", text):
        base = () if start == "crate" else module[: -start.count("super")]
        stem, _, names = rest.partition("{")
        for name in re.findall(r"[\w:]+", names) or [""]:
            yield base + tuple((stem + name).split("::"))


modules, uses = {}, defaultdict(set)
for crate in crates:
    for path in (root / crate / "src").rglob("*.rs"):
        parts = path.relative_to(root / crate / "src").with_suffix("").parts
        if parts not in [("testing",), ("manual",)]:  # These are only compiled for tests.
            modules[crate, *(part for part in parts if part not in ("mod", "lib", "main"))] = code(path)
for module, text in modules.items():
    for path in imported(module[1:], text):
        target = (module[0], *path)
        while target not in modules:
            target = target[:-1]
        assert target != module[: len(target)] or target == module, f"{module} imports from its parent"
        # Two modules depend on each other if anything inside them does.
        fork = next((at + 1 for at, (a, b) in enumerate(zip(module, target, strict=False)) if a != b), None)
        if fork:
            uses[module[:fork]].add(target[:fork])
assert ("checker", "encode") in uses["checker", "prove"]
graphlib.TopologicalSorter(uses).prepare()


def reached(module):
    return {module}.union(*map(reached, uses[module]))


UNKNOWN_TO = {
    "effects": "sources encode",
    "rules": "sources encode",
    "models": "sources encode",
    "idioms": "encode",
    "encode": "sources options prove",
    "prove": "sources options execution policy",
    "execution": "sources options policy",
    "written": "policy",
    "outline": "options policy report",
    "policy": "report",
}
for name, others in UNKNOWN_TO.items():
    known = {module[1] for module in reached(("checker", name))} & set(others.split())
    assert ("checker", name) in modules and not known, f"{name} knows {known}"

MAY_USE = {
    "ir": "",
    "kinds": "",
    "solver-shim": "",
    "source": "stack-ir",
    "summary": "",
    "checker": "solver-shim stack-ir stack-kinds stack-source stack-summary",
    "equiv": "solver-shim stack-ir stack-kinds",
    "equiv-cli": "stack-equivalence stack-ir stack-project stack-source",
    "mutants": "solver-shim stack-equivalence stack-ir",
    "pass": "stack-checker stack-ir stack-summary",
    "project": "stack-source",
    "scan": "stack-equivalence stack-ir stack-kinds stack-project stack-source stack-summary",
}
for crate, package in crates.items():
    assert sorted(used["name"] for used in package["dependencies"] if "path" in used) == MAY_USE[crate].split(), crate

for module, text in modules.items():
    if module[0] not in ("kinds", "equiv") and module[:2] != ("checker", "rules"):
        assert not re.search(r"\bKind::[A-Z][a-z]", text), f"{module} names a kind"
    if module[0] in ("ir", "source", "summary", "checker", "equiv"):
        assert not re.search(r"\bstd::(fs|io|process)\b|\be?println!", text), f"{module} does input or output"
    if module[:2] == ("checker", "encode"):
        assert "stack_source" not in text, module
