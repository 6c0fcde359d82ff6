// Pointer width comes from the target.
// RUN: %check -O1 --target=x86_64-linux-gnu %s 2>&1 | FileCheck %s -DTOP=0xffffffffffffffff
// RUN: %check -O3 --target=i386-linux-gnu %s 2>&1 | FileCheck %s -DTOP=0xffffffff
// RUN: %check -Os --target=i386-linux-gnu -flto=thin %s 2>&1 | FileCheck %s -DTOP=0xffffffff
// CHECK: unstable code: 'p + 1 < p' is always false {{.*}} p = [[TOP]]; removed
int wraps(char *p) { return p + 1 < p; }
