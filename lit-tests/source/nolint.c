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
