// Records need no -Rpass, and have a key for each part of a finding.
// RUN: %clang -O2 -fpass-plugin=%plugin -fsave-optimization-record -foptimization-record-passes='^stack$' -foptimization-record-file=%t.yaml -c %s -o /dev/null 2>&1 | count 0
// RUN: FileCheck %s < %t.yaml
int wraps(int x) { return x + 100 < x; }
// CHECK:      --- !Passed
// CHECK-NEXT: Pass: stack
// CHECK-NEXT: Name: UnstableCode
// CHECK:      Column: 35
// CHECK-NEXT: Function: wraps
// CHECK:      - Check: 'x + 100 < x'
// CHECK:      - Becomes: 'false'
// CHECK:      - Input: 'x = 2147483647'
// CHECK:      - Verdict: removed
// CHECK:      - Hint:
// CHECK:      - Kinds: signed-overflow
// CHECK:      Name: Cause
// CHECK:      Column: 29
// CHECK:      --- !Analysis
// CHECK:      - Checks: '1'
