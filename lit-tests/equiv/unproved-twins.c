// Harmless edits that look like those in unproved.c. Each must be proved.
// RUN: %python %S/../tools/edits.py %s %t
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void emit(int);
void fill(int *);
void use(void *);
void note(const char *, ...);
int next(void);
int peek(int *) __attribute__((pure));
int total, table[8], *kept;
struct pair { int a[2], b; };
struct node { struct node *next; int value; };

// What has no value of its own
int shift(unsigned x, unsigned n) { return EDIT(x << n, n < 32 ? x << n : 0); } // relies: oversized-shift
int quotient(unsigned x, unsigned n) { return EDIT(x / n, n ? x / n : -1); } // relies: division-by-zero
int same_shift(unsigned x, unsigned n) { return EDIT((x << n) + 1, 1 + (x << n)); } // equivalent
int masked_shift(unsigned x, unsigned n) { return x << EDIT(n % 32, (n & 31)); } // equivalent

// Accesses
int volatile_reads(int *p) { EDIT(*p = 3, ); *p = 1; return *(volatile int *)p; } // proved
int volatile_beside(volatile int *p) { EDIT(p[0], ); EDIT(, *p); return p[1]; } // proved
void writable(void) { EDIT(if (total), ) total = 0; } // proved
void written_anyway(int *p, int c) { EDIT(if (c) *p = 1; else *p = 2, *p = c ? 1 : 2); } // proved
int freed(int *p) { int v = EDIT(*p + *p, 2 * *p); free(p); return v; } // proved
void release(struct node *p) { while (EDIT(p, p != 0)) { struct node *n = p->next; free(p); p = n; } } // proved
int read_on_both_paths(int *p, int c) { // proved
  int v = *p; if (c) free(0), v = *p; EDIT(, v = *p); return v;
}
int local(int i) { int a[2] = {0, 0}; a[i] = EDIT(2, 1 + 1); return a[0]; } // proved
int unset_in_both(int i) { int a[2]; a[i] = EDIT(2, 1 + 1); return a[0]; } // proved
int set_anyway(int c) { int a[1] EDIT(= {0}, ); if (c) *a = 1; else *a = 2; return *a; } // proved
int bit_field(int x) { struct { unsigned a : 3, b : 5; } s; s.a = EDIT(x, x & 7); return s.a; } // proved
int in_member(struct pair *p, int i) { return EDIT(p->a[i] + 1, 1 + p->a[i]); } // proved
int *member_end(struct pair *p) { return EDIT(p->a + 2, &p->a[2]); } // proved
int null_or_table(int c) { int *p = c ? table : 0; return p ? p[1] : EDIT(0, c); } // proved

// Scopes
void declared_later(void) { EDIT(int v, ); emit(0); EDIT(, int v); v = 1; fill(&v); } // proved
void wider_scope(void) { EDIT({, ) int v = 1; fill(&v); EDIT(}, ) emit(0); } // proved
int after_scope(void) { { int v = 1; fill(&v); } return EDIT(*kept + 1, 1 + *kept); } // proved
void each_round(int n) { for (int i = 0; EDIT(i < n, n > i); i++) { int v = i; fill(&v); } } // proved
void more_aligned(void) { _Alignas(EDIT(1, 64)) char b[4]; use(b); } // proved

// Promises
void loses_restrict(int *EDIT(restrict, ) p, int *q) { use(p); use(q); } // proved
void need_not_end(unsigned x) { // proved
  EDIT(for (; x; x -= 2) emit(0);, for (;; x -= 2) { if (!x) break; emit(0); })
}
int loses_length(int p[EDIT(static 8, )]) { return *p; } // proved
EDIT(__attribute__((noinline)), __attribute__((hot))) int hinted(int x) { return x; } // proved
void same_register(void) { note("%f", EDIT(0.0, 0.0f)); } // proved
int counter(void) { static int n = EDIT(2, 1 + 1); return n++; } // proved

// The library
int same_bytes(char *a, char *b, size_t n) { return EDIT(memcmp, bcmp)(a, b, n) == 0; } // proved
int sign(unsigned char *a, unsigned char *b) { return EDIT(*a < *b, memcmp(a, b, 1) < 0); } // proved
void allocates(size_t n) { EDIT(total = 1, ); kept = malloc(n); EDIT(, total = 1); } // proved
