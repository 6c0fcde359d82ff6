// Code that contradicts what its own declarations promise.
#include <stddef.h>
int total;
char *must(void) __attribute__((returns_nonnull)), *find(void);

int only_reads(const int *restrict a, const int *restrict b) { int s = *a + *b; return a == b ? 0 : s; }
int other_elements(int *restrict a, int *restrict b) { a[0] = 1; b[1] = 2; return a == b; }
int based_on_it(int *restrict a, int n) { int *b = a + n; *a = 1; *b = 2; return a == b; }
int read_from_memory(int *restrict a, int **at) { int *b = *at; *a = 1; *b = 2; return a == b; }
int in_place(int *restrict to, int *restrict from) { if (to == from) return 0; *to = *from; return 1; }
int one_unused(int *restrict a, int *restrict b) { *a = 1; return a == b; }

int both(int *restrict a, int *restrict b) { *a = 1; *b = 2; return a == b; } // unstable: restrict // says: 'a == b' is always false
int one(int *restrict to, const int *from) { *to = *from; return to != from; } // unstable: restrict
int with_global(int *restrict a) { total = *a; return a == &total; } // unstable: restrict
int planned(int *restrict to, int *restrict from) { int n = 0; if (to == from) n = 1; *to = *from + n; return n; } // unstable: restrict

__attribute__((returns_nonnull)) char *passes_on(void) { return find(); }
__attribute__((returns_nonnull)) char *has_default(void) { char *p = find(); return p ? p : ""; }

int at_the_call(void) { return must() ? 1 : 0; } // unstable: null-deref
__attribute__((returns_nonnull)) char *fails(char *p, int n)
{
    if (n < 0)
        return NULL; // undefined: null-argument
    return p + n;
}
__attribute__((returns_nonnull)) char *only_warns(void) { char *p = find(); if (!p) total++; return p; } // unstable: null-argument

// RUN: %expect %s
