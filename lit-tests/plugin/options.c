// RUN: %check -O2 %s 2>&1 | FileCheck %s --check-prefixes=NULL,SIGNED
// RUN: env STACK_OPTIONS=disable=null-deref %check -O2 %s 2>&1 | FileCheck %s --check-prefix=SIGNED --implicit-check-not=null-deref

// The command line comes after the environment.
// RUN: env STACK_OPTIONS=disable=all %check -O2 -fplugin=%plugin -Xclang -mllvm -Xclang -stack-options=enable=null-deref %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NULL --implicit-check-not=signed-overflow
// RUN: %clang -O2 -gline-tables-only -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: %opt -passes=stack -pass-remarks=stack -stack-options=disable=null-deref -disable-output %t.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SIGNED --implicit-check-not=null-deref

// RUN: env STACK_OPTIONS=pedantc not %check %s 2>&1 | FileCheck %s --check-prefix=MISSPELT
// MISSPELT: error: STACK_OPTIONS: unknown option 'pedantc'; the options, separated by commas, are: pedantic, warn,
// RUN: env STACK_OPTIONS=disable=null not %check %s 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: error: STACK_OPTIONS: unknown kind 'null'; the kinds are: all, pointer-overflow, null-deref,

// RUN: env STACK_OPTIONS=warn %clang -fpass-plugin=%plugin -Rpass=stack -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=WARN -DAS=warning
// RUN: env STACK_OPTIONS=warn not %clang -fpass-plugin=%plugin -Rpass=stack -Werror -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=WARN -DAS=error

// Remarks never stop a build, and without a listener there is no work.
// RUN: %clang -fpass-plugin=%plugin -Rpass=stack -Werror -c %s -o /dev/null
// RUN: env STACK_LOG=debug %clang -fpass-plugin=%plugin -c %s -o /dev/null 2>&1 | count 0
// RUN: env STACK_LOG=debug %check %s 2>&1 | FileCheck %s --check-prefix=LOG
// LOG: function{name="get"}:lift: {{.*}} time.busy=
// LOG: function{name="get"}:encode:
// LOG: function{name="get"}:propose:
// LOG: verdicts{probes=2}:

// RUN: env STACK_OPTIONS=discard-module %clang -fpass-plugin=%plugin -O2 -g -S -emit-llvm %s -o - | not grep define

// NULL: options.c:[[#@LINE+2]]:{{.*}} [null-deref]
// WARN: options.c:[[#@LINE+1]]:{{[0-9]+}}: [[AS]]: unstable code: 'p' is always true
int get(int *p) { int v = *p; return p ? v : 0; }
// SIGNED: options.c:[[#@LINE+1]]:{{.*}} [signed-overflow]
int wraps(int x) { return x + 1 < x; }
