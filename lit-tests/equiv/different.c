// An input is shown only if the older version is defined on it, and the newer one certainly does something else.
// RUN: %python %S/../tools/edits.py %s %t
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void emit(int);
void fill(int *);
int next(void);
int square(int) __attribute__((const));
int total, table[8];
struct padded { char tag; int value; };
struct bits { unsigned low : 3, high : 5; };
struct node { struct node *next; int value; };
typedef int four __attribute__((vector_size(16)));

// Arithmetic

int halves(int x) { return EDIT(x / 2, x >> 1); } // different: returns 0; returns -1
unsigned halves_unsigned(unsigned x) { return EDIT(x / 2, x >> 1); } // alike
int one_value(unsigned x) { return EDIT(0, x == 0xdeadbeef); } // different: x = -559038737
// different: x = 2147483647; returns -2147483648; overflows on line 23
int gains_overflow(int x) { return EDIT((int)(x + 1u), x + 1); }
int loses_overflow(int x) { return EDIT(x + 1 > x, 1); } // alike
int gains_division(int x, int y) { return EDIT(y ? x / y : 0, x / y); } // different: divides by zero
int loses_division(int x, int y) { return EDIT(x / y, y ? x / y : 7); } // alike
unsigned gains_shift(unsigned x, unsigned n) { return x << EDIT((n & 31), n); } // different: shifts by too many bits
unsigned loses_shift(unsigned x, unsigned n) { return x << EDIT(n, (n & 31)); } // alike
int counts_zeros(unsigned x) { return EDIT(__builtin_clz(x), x ? __builtin_clz(x) : 5); } // alike
int lanes(int x) { four v = {x, 1, 2, 3}; v += v; return v[EDIT(0, 1)]; } // different: returns 0; returns 2
double adds_zero(double x) { return EDIT(x + 0.0, x); } // different: x = -0.0
double doubles(double x) { return EDIT(x * 2, x + x); } // alike
int unordered(double x, double y) { return EDIT(x < y, !(x >= y)); } // different: the NaN 0x

// Memory

int aliased(int *p, int *q) { *p = 1; *q = 2; return EDIT(*p, 1); } // different: q = p; returns 2; returns 1
// different: a = a valid pointer, b = a
void swap(int *a, int *b) { int v = *a; *a EDIT(=, ^=) *b; *b EDIT(= v, ^= *a); EDIT(, *a ^= *b); }
int other_type(int *p, float *q) { *p = 1; *q = 2; return EDIT(*p, 1); } // alike
int restricted(int *restrict p, int *restrict q) { *p = 1; *q = 2; return EDIT(*p, 1); } // alike
int aliased_variable(int *p) { total = 1; *p = 2; return EDIT(total, 1); } // different: p = &total
int own_variable(int *p) { int own[1] = {1}; *p = 2; return EDIT(own[0], 1); } // alike
int gains_null(int *p) { return EDIT(p ? *p : 0, *p); } // different: p = null
int loses_null(int *p) { int v = *p; return EDIT(p ? v : 0, v); } // alike
int gains_bounds(unsigned i) { return i EDIT(<, <=) 8 ? table[i] : 0; } // different: i = 8
int loses_bounds(unsigned i) { return EDIT(table[i], i < 8 ? table[i] : 0); } // alike
int gains_unset(int x) { int v EDIT(= 0, ); if (x) v = 1; return v; } // different: uninitialised
int loses_unset(int x) { int v EDIT(, = 5); if (x) v = 1; return v; } // alike
void overwritten(int *p) { *p = EDIT(1, 2); *p = 3; } // alike
void field(struct bits *p) { p->EDIT(low, high) = 1; } // different: leaves 8 in the byte at p
// alike
void padding(struct padded *p) { struct padded v; EDIT(, memset(&v, 0, sizeof v)); v.tag = v.value = 1; *p = v; }
int address(void) { int a[1], b[1]; return EDIT(a + 1 == b, 1); } // alike

// Calls

void order(int a, int b) { emit(EDIT(a, b)); emit(EDIT(b, a)); } // different: calls emit(0); calls emit(1)
void seen_by_callee(void) { EDIT(total = 1, ); emit(0); total = 2; } // different: calls emit with 1 in total
// different: total after the call of emit
int written_by_callee(void) { int v = total; emit(0); return EDIT(total, v); }
int escaped(void) { int v; fill(&v); v = 1; emit(0); return EDIT(v, 1); } // different: v after the call of emit
int not_escaped(void) { int v[1] = {1}; emit(0); return EDIT(v[0], 1); } // alike
void renamed(void) { int EDIT(a, b) = 0; fill(&EDIT(a, b)); } // alike
int called_twice(void) { return EDIT(next() ^ next(), (next(), next(), 0)); } // different: call 2 of next
int merged(int x) { return EDIT(square(x) ^ square(x), 0); } // alike
void text(void) { puts(EDIT("yes", "no")); } // different: calls puts("yes"); calls puts("no")
void other_printer(void) { EDIT(printf("yes\n"), puts("yes")); } // alike
void frees_null(void *p) { EDIT(if (p), ) free(p); } // alike
int freed(int *p) { int v = *p; free(p); return EDIT(v, *p); } // different: uses memory that was freed
int other_freed(int *p, int *q) { free(q); return EDIT(*p, p == q ? 0 : *p); } // alike
int sign_only(char *a, char *b) { return strcmp(a, b) EDIT(< 0, <= -1); } // alike
int empty(char *s) { return EDIT(strlen(s) == 0, !*s); } // alike
void overlap(char *p) { EDIT(memmove, memcpy)(p, p + 1, 4); } // different: copies overlapping bytes
void no_overlap(char *p) { EDIT(memmove, memcpy)(p, p + 4, 4); } // alike

// Loops

void one_more(int *a, int n) { for (int i = 0; i EDIT(<, <=) n; i++) a[i] = 0; } // different: a + 4
void backwards(int *a, int n) { for (int i = 0; i < n; i++) a[EDIT(i, n - 1 - i)] = 0; } // alike
// different: n = 1001
int late(unsigned n) { int c = 0; for (unsigned i = 0; i < n; i++) c ^= EDIT(1, i != 1000); return c; }
// different: the pointer at p = null
int last(struct node *p) { int v = 0; for (; EDIT(p, p && p->next); p = p->next) v = p->value; return v; }
void hangs(int x) { for (;;) if (EDIT(1, x != 3)) return; } // different: x = 3; returns; never ends
void may_be_assumed_to_end(int x) { EDIT(while (x == 3), ); } // alike
