// The language is that of the compilation, whatever the file's ending. Only C leaves this comparison undefined.
// RUN: cp %s %t.cpp
// RUN: %check -x c %t.cpp 2>&1 | FileCheck %s
// RUN: %check -x c++ %s 2>&1 | count 0
int first, second;
// CHECK: [unrelated-pointers]
int before(void) { int *a = &first, *b = &second; return a < b; }
