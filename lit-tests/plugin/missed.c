// What is not decided is never a finding, and never silent.
// RUN: %check -O2 '-Rpass-missed=^stack$' '-Rpass-analysis=^stack$' %s 2>&1 | FileCheck %s --implicit-check-not='unstable code'
typedef int lanes __attribute__((vector_size(16)));

// CHECK: missed.c:[[#@LINE+5]]:{{.*}} this check was left undecided: the solver's budget for one query ran out [-Rpass-missed=stack]
// CHECK: 'factors': 3 checks, 0 findings, 1 undecided, {{[0-9]+}} queries, {{[0-9]+}} to Boolector [-Rpass-analysis=stack]
int factors(long a, long b)
{
    return a > 1 && b > 1 &&
           a * b == 1500450271L * 3267000013L;
}

// CHECK: missed.c:[[#@LINE+1]]:{{.*}} are not modelled{{.*}} [-Rpass-missed=stack]
lanes wraps(lanes x) { return x + 1 < x; }
