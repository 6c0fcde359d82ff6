// Each stage can be printed from opt.
// RUN: %clang -O2 -gline-tables-only -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: env STACK_OPTIONS=print=lifted,print=prepared,print=effects,print=encoded,print=proved,print=findings,print=queries,print=summary \
// RUN:   %opt -passes=stack -pass-remarks=stack -disable-output %t.ll 2>&1 | FileCheck %s
void free(void *);
static const int table[2] = {3, 4};
static int first(int *p) { return *p; }
int get(int *p, unsigned i, void *q) { int v = first(p); free(q); return p ? v + table[i & 1] : 0; }
// CHECK-LABEL: ; lifted of get
// CHECK: table {{.*}} bytes:0300000004000000
// CHECK: i32 = call
// CHECK-LABEL: ; prepared of get
// CHECK: [[LOAD:v[0-9]+]] i32 = load {{.*}} frame=1
// CHECK: = phi
// CHECK-LABEL: ; effects of get
// CHECK-NEXT: action: Frees
// CHECK-LABEL: ; encoded of get
// CHECK: hazard of [[LOAD]]: {{.*}} null-deref
// CHECK: check of [[TEST:v[0-9]+]]
// CHECK-LABEL: ; proved of get
// CHECK-NEXT: [[TEST]] loses false by Backward, given [[LOAD]] null-deref
// CHECK-LABEL: ; findings of get
// CHECK: NullDeref
// CHECK-LABEL: ; queries of get
// CHECK: (check-sat)
// CHECK-LABEL: ; summary of get
// CHECK: demand: Avoids
// CHECK: demand: Frees
