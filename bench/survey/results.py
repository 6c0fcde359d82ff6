"""What is kept of each package, and the report on all of them."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Finding:
    file: str
    line: int
    kinds: list[str]
    message: str


@dataclass
class Result:
    package: str
    # Empty if it was scanned.
    failure: str = ""
    version: str = ""
    language: str = ""
    analysed: int = 0
    failed: int = 0
    checks: int = 0
    undecided: int = 0
    # Of CPU.
    scan_seconds: float = 0.0
    findings: list[Finding] = field(default_factory=list)

    def as_line(self) -> str:
        return json.dumps(asdict(self)) + "\n"


def read(path: Path) -> list[Result]:
    """One from each line."""
    results = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        try:
            for fields in [json.loads(line)] if line.strip() else []:
                results.append(Result(**{**fields, "findings": [Finding(**it) for it in fields["findings"]]}))
        except (ValueError, TypeError, KeyError):
            raise SystemExit(f"survey: line {number} of {path} is no result of a survey") from None
    return results


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["-" * len(name) for name in head], *rows]
    cells = [[str(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in cells)


def report(results: Iterable[Result]) -> str:
    """Of two results for one package, the later counts."""
    latest = {result.package: result for result in results}
    ordered = [latest[name] for name in sorted(latest)]
    scanned = [it for it in ordered if not it.failure]
    counts = [(it.analysed, it.failed, it.checks, it.undecided, len(it.findings), it.scan_seconds) for it in scanned]
    totals = [sum(column) for column in zip(*counts, strict=True)] or [0] * 6
    names = [(it.package, it.version, it.language) for it in scanned] + [(f"all {len(scanned)}", "", "")]
    rows = [(*name, *row[:-1], f"{row[-1]:.1f}") for name, row in zip(names, [*counts, totals], strict=True)]
    kinds = [(finding.kinds[0], it.package) for it in scanned for finding in it.findings]
    packages, findings = Counter(kind for kind, _ in set(kinds)), Counter(kind for kind, _ in sorted(kinds))
    parts = [
        table("Package Version Language Files Failed Checks Undecided Findings Seconds".split(), rows),
        table(["Kind", "Findings", "Packages"], [(kind, n, packages[kind]) for kind, n in findings.most_common()]),
        "".join(f"{it.package}: not scanned: {it.failure}\n" for it in ordered if it.failure),
        "".join(
            f"{it.package}/{found.file}:{found.line}: {found.message} [{','.join(found.kinds)}]\n"
            for it in scanned
            for found in it.findings
        ),
    ]
    return "\n".join(filter(None, parts))
