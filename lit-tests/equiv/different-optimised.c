// The optimiser changes what each of these does on some input, but only on one that is undefined or leaves a choice.
// RUN: stack-equiv --no-cache %s -- -O2 -w | FileCheck %s
// RUN: stack-equiv --no-cache %s -- -O3 -w -ffast-math | FileCheck %s
// CHECK: 16 functions: {{.*}} 0 different
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int table[4], other[4];
void emit(int);
void two(int a, int b) { emit(a + b); }

int overflows(int x) { return x + 1 > x; }
int null(int *p) { int v = *p; return p ? v : 7; }
int shifts(unsigned n) { return (1u << n) != 0; }
int types(int *p, float *q) { *p = 1; *q = 2; return *p; }
int bounds(int i) { other[0] = 1; table[i] = 2; return other[0]; }
int unset(int x) { int v; if (x) v = 3; return v; }
int endless(unsigned x) { while (x & 1) x += 2; return 0; }
int neighbours(void) { int a[1], b[1]; return a + 1 == b; }
int unused_memory(void) { int *p = malloc(4); int has = p != 0; free(p); return has; }
void prints(void) { printf("text\n"); }
int compares(const char *s) { return strcmp(s, ""); }
void too_few_arguments(void) { ((void (*)(int))two)(1); }
double regroups(double x) { return x + 1e30 - 1e30; }
int converts(float x) { return (unsigned char)x < 256; }
int knows_constant(void) { int x = 3; return __builtin_constant_p(x); }
