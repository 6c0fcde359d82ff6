# shellcheck shell=bash
# No mutant of a proved function is both proved and told apart by a run. For a longer hunt: ./x mutants
# RUN: bash %s | FileCheck %s

# CHECK: text: 48 made, {{[2-4][0-9]}} told apart, 0 proved although told apart
# CHECK: IR: 48 made, {{[2-4][0-9]}} told apart, 0 proved although told apart
# A prover that proves everything is caught by native runs and by the interpreter.
# CHECK: FALSE PROOF
# CHECK: text: 4 made, {{[1-4]}} told apart, {{[1-4]}} proved although told apart
# CHECK-NEXT: {{[1-4]}} both ways
# CHECK: IR: 4 made, {{[1-4]}} told apart, {{[1-4]}} proved although told apart
set -eu

hunt() {
  python3 "$PROJECT/bench/mutants.py" --clang "$CLANG" --plugin "$PLUGIN" --judge "$STAGE/../release/stack-mutants" \
    --seed 1 --jobs 1 --each 4 "$@"
}

hunt --count 96 --budget 4000
if hunt --count 8 --credulous; then exit 1; fi
