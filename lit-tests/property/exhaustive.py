"""Every finding in random functions must agree with trying all inputs. In straight-line code, none may be missing."""
# RUN: %python %s straight 4000
# RUN: %python %s branches 1500
# RUN: %python %s loops 1500

import random
import re
import sys
from collections import Counter

from remarks import PLUGIN, parse, run
from tiny import Generator, Observations, Printer, signed

shape, count = sys.argv[1], int(sys.argv[2])
generator, printer, functions = Generator(random.Random(sys.argv[3] if sys.argv[3:] else shape)), Printer(), []
for index in range(count):
    first = next(generator.lines)
    statements = generator.straight() if shape == "straight" else generator.block(0, shape == "loops")
    functions.append((statements, range(first, next(generator.lines))))
    printer.function(f"f{index}", statements)


def findings(options):
    command = [
        "opt",
        f"-load-pass-plugin={PLUGIN}",
        "-passes=stack",
        "-pass-remarks=stack",
        "-pass-remarks-missed=stack",
    ]
    _, output = run([*command, "-disable-output"], options, input=printer.module().encode())
    # No execution may be found through a loop that never ends, nor a proof that there is none.
    doubts = {int(line) for line in re.findall(r"tiny:(\d+):\d+: this \w+ was left undecided", output)}
    assert len(doubts) <= count // 25 * (shape == "loops" or not options) and "skipped" not in output, output
    undecided.update(doubts)
    return {finding.line: finding for finding in parse(output)}


def verdicts(found):
    return {line: finding.prefix for line, finding in found.items() if line not in undecided}


undecided = set()
pedantic, default, plain = findings("pedantic"), findings(""), findings("pedantic,solver=plain")
assert verdicts(plain) == verdicts(pedantic), "the solver paths disagree"

seen = Counter()
for statements, lines in functions:
    reported = [found[line] for found in (pedantic, default) for line in lines if line in found]
    if not reported and shape != "straight":
        continue
    observed = Observations(statements)
    for finding in reported:
        line, context = finding.line, (finding, statements)
        defined = observed.defined_outcomes[line]
        if finding.prefix == "undefined behavior":
            sort = "undefined"
            assert False not in observed.undefined[line], context
            assert line in observed.reached, context
        elif " becomes " in finding.text:
            # The sides differ by the addend, so its sign, and nothing else, decides.
            sort = "algebra"
            differences = {(outcome, signed(a) - signed(b)) for outcome, a, b in defined}
            assert all(-8 <= difference <= 8 for _, difference in differences), context
        else:
            sort = "forward" if "would follow" in finding.text else "constant"
            assert len({outcome for outcome, _, _ in defined}) < 2, context
            # Without the assumption, the check has an outcome that it lacks with it.
            assert observed.outcomes[line] - {outcome for outcome, _, _ in defined}, context
        seen[sort] += finding is pedantic.get(line)
    if shape == "straight":
        line = statements[-1][1]
        if (
            len({outcome for outcome, _, _ in observed.defined_outcomes[line]}) == 1
            and len(observed.outcomes[line]) == 2
        ):
            assert line in pedantic, ("missed", statements)

print(dict(seen))
assert seen["constant"] >= count // 50 and seen["undefined"] >= count // 100 and seen["algebra"] > 0
assert shape == "straight" or seen["forward"] >= count // 100
