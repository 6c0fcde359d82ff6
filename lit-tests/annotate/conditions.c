// RUN: %clang -O0 -S -emit-llvm -gline-tables-only %s -o %t.ll
// RUN: %opt -passes=stack-annotate -S %t.ll | FileCheck %s
#include <stdlib.h>
#include <string.h>
int table[4];

// CHECK: getelementptr inbounds {{.*}} !stack.ub ![[POINTER:[0-9]+]]
char *advance(char *p, long n) { return p + n; }
// CHECK: load i8, {{.*}} !stack.ub ![[NULL:[0-9]+]]
char get(char *p) { return *p; }
// CHECK: add nsw {{.*}} !stack.ub ![[SIGNED:[0-9]+]]
int add(int a, int b) { return a + b; }
// CHECK: udiv {{.*}} !stack.ub ![[DIVISION:[0-9]+]]
unsigned divide(unsigned a, unsigned b) { return a / b; }
// CHECK: shl {{.*}} !stack.ub ![[SHIFT:[0-9]+]]
int shift(int a, int b) { return a << b; }
// CHECK: load i32, {{.*}} !stack.ub ![[BUFFER:[0-9]+]]
int element(int i) { return table[i]; }
// CHECK: call {{.*}}abs{{.*}} !stack.ub ![[ABS:[0-9]+]]
int magnitude(int a) { return abs(a); }
// CHECK: call void @llvm.memcpy{{.*}} !stack.ub ![[COPY:[0-9]+]]
void copy(char *a, char *b) { memcpy(a, b, 8); }
// CHECK: store i8 0, {{.*}} !stack.ub ![[FREE:[0-9]+]]
void freed(char *a, char *b) { free(a); *b = 0; }
// CHECK: store i8 0, {{.*}} !stack.ub ![[REALLOC:[0-9]+]]
void *moved(char *a, char *b) { void *c = realloc(a, 9); *b = 0; return c; }
// CHECK-LABEL: @defined(
// CHECK-NOT: !stack.ub
unsigned defined(unsigned a, unsigned char b) { return a + (b + b) / 2 + (a << (b & 31)); }

// CHECK-DAG: ![[POINTER]] = !{!"pointer-overflow: p + x leaves the address space"
// CHECK-DAG: ![[NULL]] = !{!"null-deref: p == NULL"}
// CHECK-DAG: ![[SIGNED]] = !{!"signed-overflow:
// CHECK-DAG: ![[DIVISION]] = !{!"division-by-zero: y == 0"}
// CHECK-DAG: ![[SHIFT]] = !{!"oversized-shift:
// CHECK-DAG: ![[BUFFER]] = !{!"buffer-overflow: x < 0 || x >= ARRAY_SIZE(a)"
// CHECK-DAG: ![[ABS]] = !{!"abs-overflow:
// CHECK-DAG: ![[COPY]] = {{.*}}"memcpy-overlap:
// CHECK-DAG: ![[FREE]] = {{.*}}"use-after-free:
// CHECK-DAG: ![[REALLOC]] = {{.*}}"use-after-realloc:
