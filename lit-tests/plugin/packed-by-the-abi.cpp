// Big-endian ABIs shift a small struct into place, which is no use of its padding.
// RUN: %check -O2 --target=sparcv9-linux-gnu %s 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: %check -O0 --target=mips64-linux-gnu %s 2>&1 | FileCheck %s --implicit-check-not=remark
struct Empty {};
struct Half { char set, unset; };
int outside(Empty, Half);
static int inside(Empty, int n) { return n; }
int pass() { Half h; h.set = 1; return outside(Empty(), h) + inside({}, 1); }

// CHECK: [[#@LINE+1]]:{{.*}} remark: undefined behavior: {{.*}} is always uninitialized
int shifted() { unsigned n; return (n << 8) + 1; }
