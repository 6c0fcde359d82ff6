"""Builds and scans Debian's source packages, and prints one report on all. A package that was scanned before is
not scanned again, and one that failed is tried again. Exits with 3 if some package could not be scanned."""

import argparse
import os
import re
import sys
from pathlib import Path

from package import Package, Setup
from results import Result, read, report


def package_name(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not the name of a source package")
    return text


def survey(names: list[str], setup: Setup, rescans: bool) -> list[Result]:
    results, has_lists = [], False
    for number, name in enumerate(names, 1):
        package = Package(name, setup)
        kept = package.home / "result.json"
        if rescans or not kept.exists():
            print(f"survey: {name} ({number} of {len(names)})", file=sys.stderr, flush=True)
            if not has_lists and not package.is_built():
                setup.update_lists()
                has_lists = True
            kept.unlink(missing_ok=True)
            result = package.survey()
            if result.failure:
                results.append(result)
                continue
            kept.with_suffix(".new").write_text(result.as_line())
            kept.with_suffix(".new").rename(kept)
        results += read(kept)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(prog="./x survey", description=__doc__)
    add = parser.add_argument
    add("packages", nargs="*", metavar="PACKAGE", type=package_name)
    add("--rescan", action="store_true", help="scan again what is built")
    add("--json", action="store_true", help="print a line of JSON for each package, for --merge")
    add("--merge", metavar="FILE", type=argparse.FileType(), action="append", default=[], help="report on these too")
    add("--minutes", type=float, default=60, help="the limit for each step of a package (default: 60)")
    add("--in-place", action="store_true", help="install build dependencies into this system, as in a container")
    add("--work", required=True, type=Path, help="where the packages are kept (default: target/survey)")
    add("--clang", required=True, help=argparse.SUPPRESS)
    add("--scanner", required=True, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if not given.packages and not given.merge:
        parser.error("name some packages, or a file to merge")
    if given.packages and os.geteuid() != 0:
        parser.error("installing build dependencies needs root")
    results = [result for file in given.merge for result in read(Path(file.name))]
    setup = Setup(given.work.resolve(), [given.scanner, "--clang", given.clang], given.minutes, not given.in_place)
    results += survey(list(dict.fromkeys(given.packages)), setup, given.rescan)
    print("".join(map(Result.as_line, results)) if given.json else report(results), end="")
    return 3 if any({it.package: it.failure for it in results}.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
