// RUN: %check -O2 %s 2>&1 | grep -v cause: | FileCheck %s --implicit-check-not=remark
int all(int x) { return x + 1 < x; } // NOLINT
int tool(int x) { return x + 1 < x; } // NOLINT(stack)
int kind(int x) { return x + 1 < x; } /* NOLINT(bugprone-*, stack-signed-overflow): why */
// NOLINTNEXTLINE(stack)
int next(int *p) { return p ? 0 : *p; }
// NOLINTBEGIN(stack-null-deref)
int inside(int *p) { int v = *p; return p ? v : 0; }
// CHECK: nolint.c:[[#@LINE+1]]:{{.*}} remark: unstable
int other_kind_inside(int x) { return x + 1 < x; }
// NOLINTEND(stack-null-deref)
// CHECK: nolint.c:[[#@LINE+1]]:{{.*}} remark: unstable
int after(int *p) { int v = *p; return p ? v : 0; }
// CHECK: nolint.c:[[#@LINE+1]]:{{.*}} remark: unstable
int other_tool(int x) { return x + 1 < x; } // NOLINT(bugprone-*)
#define TWO(p, x) (*p + (p ? 1 : 0) + (x + 1 < x))
// CHECK: nolint.c:[[#@LINE+1]]:{{.*}} remark: unstable {{.*}} [signed-overflow]
int two_at_one_place(int *p, int x) { return TWO(p, x); } // NOLINT(stack-null-deref)
int after_a_label(int n) { int q = 9 / n; switch (n) { case 0:
    return 1; } return q; } // NOLINT
