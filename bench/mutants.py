"""Hunts false proofs of stack-equiv. It takes functions whose two versions are proved to do the same, and makes small
changes to the second: no such mutant may be both proved and told apart by a run. Half of the mutants are of the text of
generated functions, and are run natively. The others are of the exported IR, and are interpreted. Exits with 1 if a
run contradicts a proof, or tells a function apart from its own unchanged second version."""

import argparse
import itertools
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

import generated

WITH_OPERAND = ("-o", "-MF", "-MT", "-MQ")
SCALAR = ["-fno-vectorize", "-fno-slp-vectorize"]
UNDEFINED = "signed-integer-overflow,shift-exponent,integer-divide-by-zero,array-bounds"
TRAPS = ["-O0", f"-fsanitize={UNDEFINED}", "-fsanitize-trap=all"]
# The plugin adds this to the name of a function that it isolates.
ISOLATED = ".stack.alone"
# The search is given up after so many functions in a row that are not proved.
MOST_UNPROVED = 100


@dataclass
class Mutant:
    kind: str
    is_proved: bool
    is_interpreted_apart: bool
    # How it differs from the original, and on which input.
    detail: str
    is_natively_apart: bool = False

    @property
    def is_apart(self) -> bool:
        return self.is_interpreted_apart or self.is_natively_apart


@dataclass
class Trial:
    """Of one function. It has no mutants unless it is proved."""

    title: str
    mutants: list[Mutant] = field(default_factory=list)
    error: str | None = None


@dataclass
class Module:
    source: Path
    first: Path
    second: Path
    bitcode: Path


@dataclass
class Hunt:
    options: argparse.Namespace
    scratch: Path

    def export(self, source: Path, flags: list[str], directory: Path) -> Module:
        """As stack-equiv does it."""
        stem = Path(tempfile.mkdtemp(dir=self.scratch))
        module = Module(source, stem / "first", stem / "second", stem / "second.bc")
        command = [self.options.clang, *flags, "-w", "-c", "-emit-llvm", f"-fpass-plugin={self.options.plugin}"]
        command += ["-gline-tables-only", "-fno-discard-value-names", "-O2", *self.options.flag]
        for output, mode, rest in [
            (module.first, "export-and-isolate", [str(source), "-o", str(module.bitcode)]),
            (module.second, "export-optimised", ["-O0", "-xir", str(module.bitcode), "-o", os.devnull]),
        ]:
            environment = {**os.environ, "STACK_EXPORT": str(output), "STACK_OPTIONS": mode}
            subprocess.run(command + rest, cwd=directory, env=environment, check=True)
        return module

    def judge(self, module: Module, name: str, is_edit: bool, mutants: list[str]) -> Trial:
        trial = Trial(f"{name} in {module.source}, {'edited' if is_edit else 'optimised'}")
        command = [self.options.judge, "judge", name, module.first, *([] if is_edit else [module.second]), *mutants]
        command += [f"--budget={self.options.budget}"] if self.options.budget else []
        command += ["--credulous"] if self.options.credulous else []
        done = subprocess.run(command, capture_output=True, text=True)
        trial.mutants = [Mutant(**json.loads(line)) for line in done.stdout.splitlines()]
        trial.error = f"exit status {done.returncode}: {done.stderr}" if done.returncode else None
        return trial

    def mutate_ir(self, module: Module, name: str, seed: str) -> Trial:
        random = Random(seed)
        mutants = [f"--seed={random.getrandbits(32)}", f"--count={self.options.each}"]
        return self.judge(module, name, random.randrange(4) == 0, mutants)

    def generate(self, random: Random, bodies: dict[str, list[str]]) -> Module:
        source = Path(tempfile.mkdtemp(dir=self.scratch)) / "generated.c"
        source.write_text(generated.DECLARATIONS + "".join(itertools.starmap(generated.define, bodies.items())))
        return self.export(source, random.choice([[], SCALAR, [*SCALAR, "-fno-unroll-loops"]]), self.scratch)

    def mutate_generated_ir(self, seed: str) -> Trial:
        random = Random(seed)
        lines = generated.body(random)
        trial = self.mutate_ir(self.generate(random, {"unchanged": lines}), "unchanged", seed)
        trial.title += "\n" + generated.define("unchanged", lines)
        return trial

    def mutate_text(self, seed: str) -> Trial:
        random = Random(seed)
        lines, is_edit = generated.body(random), random.randrange(3) == 0
        mutants = {f"mutant{number}": generated.mutate(random, lines) for number in range(self.options.each)}
        module = self.generate(random, {"unchanged": lines, **{name: it[1] for name, it in mutants.items()}})
        trial = self.judge(module, "unchanged", is_edit, [f"--given={name}" for name in mutants])
        trial.title += "\n" + generated.define("unchanged", lines)
        if trial.mutants and not trial.error:
            control, *runs = self.run_natively(module, lines, ["unchanged", *mutants], is_edit)
            trial.error = "a native run tells it apart from itself" if control else None
            for mutant, (name, (kind, changed)), is_apart in zip(trial.mutants, mutants.items(), runs, strict=True):
                mutant.kind, mutant.is_natively_apart = kind, is_apart
                mutant.detail += generated.define(name, changed)
        return trial

    def run_natively(self, module: Module, lines: list[str], names: list[str], is_edit: bool) -> list[bool]:
        """Whether each is told apart. What is run is what the prover saw: the text, or the optimiser's output."""
        original, program = module.source.with_name("original.c"), module.source.with_name("program")
        labels = [f'{name} __asm__("{name}{"" if is_edit else ISOLATED}")' for name in names]
        table = f"__typeof__(original) {', '.join(labels)}, *const mutants[] = {{{', '.join(names)}, 0}};\n"
        original.write_text(generated.DECLARATIONS + generated.define("original", lines) + table)
        inputs = [original, module.source if is_edit else module.bitcode, self.scratch / "driver.o"]
        subprocess.run([self.options.clang, "-w", *TRAPS, *inputs, "-o", program], check=True)
        return [line == "apart" for line in subprocess.check_output([program], text=True).split()]

    def text_trials(self) -> Iterator[Callable[[], Trial]]:
        driver = Path(__file__).with_name("driver.c")
        subprocess.run([self.options.clang, "-O2", "-c", driver, "-o", self.scratch / "driver.o"], check=True)
        return (partial(self.mutate_text, f"text {self.options.seed} {number}") for number in itertools.count())

    def ir_trials(self) -> Iterator[Callable[[], Trial]]:
        seeds = (f"IR {self.options.seed} {number}" for number in itertools.count())
        if not self.options.projects:
            return (partial(self.mutate_generated_ir, seed) for seed in seeds)
        modules = [self.export(*command) for project in self.options.projects for command in commands(project)]
        functions = [(it, body["name"]) for it in modules for body in json.loads(it.first.read_text())["bodies"]]
        Random(self.options.seed).shuffle(functions)
        return (partial(self.mutate_ir, *it, seed) for it, seed in zip(itertools.cycle(functions), seeds))


def commands(project: Path) -> Iterator[tuple[Path, list[str], Path]]:
    """The source, flags and directory of each entry, without outputs and what only GCC knows."""
    for entry in json.loads((project / "compile_commands.json").read_text()):
        directory, words = Path(entry["directory"]), entry.get("arguments") or shlex.split(entry["command"])
        source = directory / entry["file"]
        flags = [
            word
            for before, word in itertools.pairwise(words)
            if before not in WITH_OPERAND
            and word not in WITH_OPERAND
            and not word.startswith(("-M", "-W", "-fexcess-precision"))
            and directory / word != source
        ]
        yield source, flags, directory


def in_order(tasks: Iterator[Callable[[], Trial]], jobs: int) -> Iterator[Trial]:
    """Runs ahead of its reader, on so many threads."""
    with ThreadPoolExecutor(jobs) as pool:
        started: list[Future[Trial]] = []
        while True:
            while started and started[0].done():
                yield started.pop(0).result()
            running = [it for it in started if not it.done()]
            if len(running) < jobs:
                started.append(pool.submit(next(tasks)))
            else:
                wait(running, return_when=FIRST_COMPLETED)


def summary(mutants: list[Mutant]) -> str:
    counts = Counter((it.is_proved, it.is_apart) for it in mutants)
    return (
        f"{len(mutants)} made, {counts[False, True] + counts[True, True]} told apart, "
        f"{counts[True, True]} proved although told apart, {counts[True, False]} proved and not told apart"
    )


def report(source: str, trials: Iterator[Trial], count: int) -> bool:
    """Whether so many mutants were made, and all was well."""
    mutants: list[Mutant] = []
    functions = proved = unproved = errors = 0
    while len(mutants) < count and unproved < MOST_UNPROVED:
        trial = next(trials)
        functions, proved = functions + 1, proved + bool(trial.mutants)
        unproved = 0 if trial.mutants else unproved + 1
        if trial.error:
            errors += 1
            print(f"ERROR: {trial.title}\n{trial.error}", flush=True)
        for mutant in trial.mutants[: count - len(mutants)]:
            mutants.append(mutant)
            if mutant.is_proved and mutant.is_apart:
                print(f"FALSE PROOF ({mutant.kind}): {trial.title}\n{mutant.detail}", flush=True)
    print(f"{source}: {summary(mutants)}; {proved} of {functions} functions were proved and mutated")
    ways = Counter((it.is_interpreted_apart, it.is_natively_apart) for it in mutants)
    print(f"  told apart: {ways[True, False]} interpreted, {ways[False, True]} natively, {ways[True, True]} both ways")
    for kind in sorted({it.kind for it in mutants}):
        print(f"  {kind}: {summary([it for it in mutants if it.kind == kind])}", flush=True)
    return len(mutants) == count and not errors and not any(it.is_proved and it.is_apart for it in mutants)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./x mutants", description=__doc__)
    projects = "a directory with a compile_commands.json, whose functions' IR is mutated [default: generated functions]"
    parser.add_argument("projects", nargs="*", type=Path, metavar="PROJECT", help=projects)
    for name in ("--clang", "--plugin", "--judge"):
        parser.add_argument(name, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=2000, help="of mutants")
    parser.add_argument("--each", type=int, default=8, help="how many mutants to make of one function")
    parser.add_argument("--budget", type=int, help="leave out functions whose proof takes more steps")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--flag", action="append", default=[], help="one more for clang, as in --flag=-fno-vectorize")
    parser.add_argument("--credulous", action="store_true", help="take all as proved, to see the runs object")
    options = parser.parse_args()
    # Many mutants crash.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        hunt, half = Hunt(options, Path(scratch)), options.count // 2
        for source, tasks, count in [("text", hunt.text_trials, half), ("IR", hunt.ir_trials, options.count - half)]:
            results.append(report(source, in_order(tasks(), options.jobs), count))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
