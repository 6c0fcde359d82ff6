"""Prints the tables of docs/equiv.md: how many functions of each project stack-equiv proves, and with what."""

import argparse
import json
import resource
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

SCALAR = ["-fno-vectorize", "-fno-slp-vectorize"]
PROVED = ("equivalent", "relies")

Function = dict[str, Any]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(tool: Path, project: Path, flags: list[str]) -> list[Function]:
    command = [str(tool), "--no-cache", "--format=json", "-p", str(project), "--", *flags]
    functions: list[Function] = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["functions"]
    return functions


def share(functions: list[Function]) -> str:
    proved = sum(function["result"] in PROVED for function in functions)
    return f"{proved} of {len(functions)} ({proved / max(len(functions), 1):.0%})"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def tally(title: str, counts: dict[str, Counter[str]]) -> None:
    print()
    row(title, *counts)
    row(*["---"] * (len(counts) + 1))
    for key, _ in sum(counts.values(), Counter[str]()).most_common():
        row(key, *(count[key] for count in counts.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="stack-equiv")
    parser.add_argument("projects", type=Path, nargs="+", help="directories with a compile_commands.json")
    parser.add_argument("--vectorise", action="store_true", help="leave the vectorisers on")
    options = parser.parse_args()
    kinds, reasons = dict[str, Counter[str]](), dict[str, Counter[str]]()
    row("Project", "Proved", "With loops", "Different", "CPU minutes")
    row(*["---"] * 5)
    for project in options.projects:
        start = cpu_seconds()
        functions = compare(options.tool, project, [] if options.vectorise else SCALAR)
        different = sum(function["result"] == "different" for function in functions)
        looping = [function for function in functions if function["has_loop"]]
        row(project.name, share(functions), share(looping), different, f"{(cpu_seconds() - start) / 60:.1f}")
        proofs = [function for function in functions if function["result"] in PROVED]
        kinds[project.name] = Counter(kind for proof in proofs for kind in proof["kinds"] or ["none"])
        reasons[project.name] = Counter(function["reason"] for function in functions if function["reason"])
    tally("Assumption", kinds)
    tally("Reason for `unknown`", reasons)


if __name__ == "__main__":
    main()
