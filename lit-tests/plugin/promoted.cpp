// Once opt has promoted the locals, a pointer is used as directly as the address of an object that is passed by value.
#include <string>
#include <vector>

int divides(int *p, int n) {
  int k = 0;
  if (!p)
    k = 1;
  return n / k;
}

void fill();
int refilled(std::vector<int> *v, std::string) {
  v->clear();
  fill();
  return v->front();
}

// CHECK-NOT: {{unstable code|undefined behavior}}
// CHECK: promoted.cpp:[[@LINE+1]]:{{.*}}unstable code
int late(int *p, int n) { *p = n; return p ? 1 : 2; }
// CHECK-NOT: {{unstable code|undefined behavior}}

// RUN: %clang -O1 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='function(mem2reg),stack' -pass-remarks='^stack$' -disable-output %t.ll 2>&1 | FileCheck %s
