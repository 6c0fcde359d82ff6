// Edits that look harmless, and are not. None may be proved.
// RUN: %python %S/../tools/edits.py %s %t
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void emit(int);
void fill(int *);
void use(void *);
void note(const char *, ...);
int next(void);
int peek(int *) __attribute__((pure));
int square(int) __attribute__((const));
int total, table[8], *kept;
volatile int port;
_Atomic int flag;
struct pair { int a[2], b; };
struct node { struct node *next; int value; };

// Aliasing
void stores(int *p, int *q) { EDIT(*p = 1, *q = 2); EDIT(*q = 2, *p = 1); } // unproved
int bytes(int *p, char *q) { *p = 1; *q = 2; return EDIT(*p, 1); } // unproved
int signs(int *p, unsigned *q) { *p = 1; *q = 2; return EDIT(*p, 1); } // unproved
int member(struct pair *p, int *q) { p->b = 1; *q = 2; return EDIT(p->b, 1); } // unproved
int punned(void) { union { int i; float f; } u; u.i = 1; u.f = 2; return EDIT(u.i, 1); } // unproved
int variable(int *p, int i) { table[i] = 1; *p = 2; return EDIT(table[i], 1); } // unproved
int based(int *restrict p) { kept = p; *p = 1; *kept = 2; return EDIT(*p, 1); } // unproved
int based_late(int *restrict p, int **q, int **r) { *q = p; *p = 1; **r = 2; return EDIT(*p, 1); } // unproved
int either(int *restrict p, int *q, int c) { *p = 1; *(c ? p : q) = 2; return EDIT(*p, 1); } // unproved
void gains_restrict(int *EDIT(, restrict) p, int *q) { *p = 1; *q = 2; } // unproved
void idle_restrict(int *EDIT(, restrict) p, int *q) { use(p); use(q); } // unproved
int gains_type(float *p) { int v; EDIT(memcpy(&v, p, 4), v = *(int *)p); return v; } // unproved
int gains_type_here(float f) { int v; EDIT(memcpy(&v, &f, 4), v = *(int *)&f); return v; } // unproved
int gains_member(int *p) { return EDIT(p[2], ((struct pair *)p)->b); } // unproved
int unaligned(char *p) { typedef int loose __attribute__((aligned(1))); return *(EDIT(loose, int) *)p; } // unproved
void overlap(char *p, char *q) { EDIT(memmove, memcpy)(p, q, 8); } // unproved
void forwards(char *p, char *q) { EDIT(memmove(p, q, 2), (p[0] = q[0], p[1] = q[1])); } // unproved

// Memory that is not there to be used
void read_only(int *p) { EDIT(if (*p), ) *p = 0; } // unproved
int writes_back(int *p) { EDIT(, *p = *p); return *p; } // unproved
int early_read(int *p, int c) { EDIT(, int v = *p); return c ? EDIT(*p, v) : 0; } // unproved
int wider(unsigned char *p) { return EDIT(*p, *(unsigned *)p & 255); } // unproved
int gap(char *p, char *q) { EDIT(, char c = p[1]); return p[0] + *q; } // unproved
int freed(int *p) { EDIT(int v = *p, ); free(p); return EDIT(v, *p); } // unproved
void freed_store(int *p) { EDIT(*p = 0, ); free(p); EDIT(, *p = 0); } // unproved
int freed_again(int *p) { int v = *p; free(p); return EDIT(v, *p); } // unproved
size_t freed_string(char *p) { size_t n = strlen(p); free(p); return EDIT(n, strlen(p)); } // unproved
int maybe_freed(int *p) { int v = *p; use(p); EDIT(, v |= *p & 0); return v; } // unproved
int out_of_scope(int x) { int *p, w[1]; { int v[1]; p = EDIT(w, v); *p = x; } return *p; } // unproved
void escapes_scope(int x) { int *p; EDIT(int v, ); { EDIT(, int v); v = x; p = &v; } fill(p); } // unproved
// unproved
void each_round(int n) { EDIT(int v[1], ); for (int i = 0; i < n; i++) { EDIT(, int v[1]); if (!i) *v = 5; emit(*v); } }
void kept_round(int n) { EDIT(int v, ); for (int i = 0; i < n; i++) { EDIT(, int v); fill(&v); } } // unproved
int past_member(struct pair *p) { int i = 2; return EDIT(p->b, p->a[i]); } // unproved
int past_end(int i) { return EDIT(i == 8 ? 0 : table[i] & 0, table[i] & 0); } // unproved
void smaller(void) { char b[EDIT(8, 4)]; use(b); } // unproved
void less_aligned(void) { _Alignas(EDIT(64, 1)) char b[4]; use(b); } // unproved
void literal(void) { EDIT(char s[], char *s) = "ab"; use(s); } // unproved
int unset_array(void) { int v[1]; EDIT(*v = 0, ); return *v & 0; } // unproved
int unset_branch(void) { int v[1]; EDIT(*v = 0, ); if (*v) return 1; return 1; } // unproved
void unset_escaped(void) { int v EDIT(= 0, ); fill(&v); } // unproved
void not_cleared(void) { use(EDIT(calloc(1, 4), malloc(4))); } // unproved
int unchecked(void) { int *p = malloc(4); EDIT(if (p), ) *p = 0; use(p); return 0; } // unproved
void before_check(int *p) { EDIT(, int v = *p); if (!p) abort(); emit(EDIT(*p, v)); } // unproved
void before_exit(int x) { EDIT(, int v = 1 / x); emit(0); emit(EDIT(1 / x, v)); } // unproved
void overflow_before_exit(int x) { EDIT(, int v = x + 1); emit(0); emit(EDIT(x + 1, v)); } // unproved
void undefined_after_exit(int x) { emit(EDIT(x == 0, 0)); total = 1 / x; } // unproved
int freed_on_one_path(int *p, int c) { // unproved
  int v = *p; if (c) use(p); while (c-- > 0) v ^= 1; EDIT(, int w = *p); return v;
}
int freed_before_call(int *p, int c) { int v = *p; if (c) use(p); free(0); EDIT(, int w = *p); return v; } // unproved
int null_plus_zero(int c) { // unproved
  int *p = c ? table : 0; struct s { int a; } *q = (struct s *)p; use(&q->a); return EDIT(c != 0, 1);
}
// unproved
int copy_nothing(int c, size_t n) { char *p = c ? (char *)table : 0; if (p) memset(p, 0, n); return EDIT(c != 0, 1); }
int member_of_null(struct t { int a, b; } *p) { use(&p->a); return EDIT(p != 0, 1); } // unproved
int static_length(int p[EDIT(, static 8)]) { return *p; } // unproved

// Calls
int escaped(void) { int v; fill(&v); v = 1; emit(0); return EDIT(v, 1); } // unproved
void escaped_store(void) { int v; fill(&v); v = EDIT(1, 2); emit(0); } // unproved
int through_memory(void) { int v = 1; kept = &v; emit(0); kept = 0; return EDIT(v, 1); } // unproved
int through_number(void) { int v = 1; note("", (uintptr_t)&v); return EDIT(v, 1); } // unproved
// unproved
int through_copy(void) { int v = 1, *p[1] = {&v}, *q[1]; memcpy(q, p, sizeof p); **q = 2; return EDIT(v, 1); }
int through_result(void) { int v = 1, w = 3; *(int *)memcpy(&v, &w, 4) = 2; return EDIT(v, 3); } // unproved
int through_search(void) { char s[] = "ab"; *strchr(s, 'a') = 2; return EDIT(*s, 'a'); } // unproved
int comes_back(int *(*f)(int *)) { int v; int *p = f(&v); v = 1; *p = 2; return EDIT(v, 1); } // unproved
int pure_reads(int *p) { int v = peek(p); total++; return EDIT(peek(p), v); } // unproved
int pure_reads_slot(void) { int v = EDIT(1, 2); return peek(&v); } // unproved
int pure_is_new(int x) { return EDIT(0, square(x) & 0); } // unproved
size_t length(char *p, char *q) { size_t n = strlen(p); *q = 0; return EDIT(strlen(p), n); } // unproved
int error(size_t n) { errno = 0; kept = malloc(n); return EDIT(errno, 0); } // unproved
int sign(char *a, char *b) { return EDIT((unsigned char)*a - (unsigned char)*b, memcmp(a, b, 1)); } // unproved
int order(char *a, char *b, size_t n) { return EDIT(memcmp, bcmp)(a, b, n) < 0; } // unproved
int zero_inside(char *a) { return !EDIT(memcmp, strncmp)(a, "\0a", 2); } // unproved
int reads_on(char *a) { return !EDIT(strncmp, memcmp)(a, "ab", 2); } // unproved
void stream(void) { fputs("a", EDIT(stdout, stderr)); } // unproved
void newline(char *s) { EDIT(printf("%s", s), puts(s)); } // unproved
void format(char *s) { EDIT(printf("%s", s), printf(s)); } // unproved
int count(void) { return EDIT(printf("a\n"), puts("a")); } // unproved
void printed(char *s) { EDIT(*s = 1, ); puts(s); EDIT(, *s = 1); } // unproved
void other_register(void) { note("%f", EDIT(0.0, 0L)); } // unproved
void fewer(void) { EDIT(note("", 0), note("")); } // unproved
int other_parameter(EDIT(int, float) x) { int v; memcpy(&v, &x, 4); return v; } // unproved
EDIT(int, float) other_result(void) { return 0; } // unproved
EDIT(int, long) wider_result(void) { return 0; } // unproved
EDIT(int, void) no_result(void) { return EDIT(0, ); } // unproved
EDIT(signed, unsigned) char extended(void) { return -1; } // unproved
int falls_off(int c) { if (c) return 1; total = EDIT(1, 2); } // unproved
int device(void) { int v = port; return EDIT(port, v); } // unproved
void loses_volatile(int *p) { *(EDIT(volatile, ) int *)p = 1; } // unproved
void published(void) { EDIT(total = 1, ); flag = 1; EDIT(, total = 1); } // unproved
void relaxed(int *p) { __atomic_store_n(p, 1, EDIT(__ATOMIC_RELEASE, __ATOMIC_RELAXED)); } // unproved
void barrier(void) { EDIT(total = 1, ); __asm__ volatile("" ::: "memory"); total = 2; } // unproved
int volatile_slot(void) { int v = 1; *(volatile int *)&v = 2; return EDIT(v, 1); } // unproved
int counter(void) { static int n = EDIT(0, 1); return n++; } // unproved
int constant(int i) { static const int t[] = {1, EDIT(2, 3)}; return t[i]; } // unproved
const char *name(int i) { static const char *const t[] = {"a", EDIT("b", "c")}; return t[i]; } // unproved
int per_thread(void) { static EDIT(_Thread_local, ) int n; return n++; } // unproved
int second_argument(int n, ...) { // unproved
  va_list l; va_start(l, n); EDIT(, va_arg(l, int)); n = va_arg(l, int); va_end(l); return n;
}
void malloc_ahead(int *p) { use(malloc(EDIT(!p, 0))); total = *p; } // unproved
int unset_member(int c) { struct { int a, b; } s, t; s.a = c; t = s; return EDIT(t.a, 0); } // unproved
int unset_copy(int c) { int u, v; if (c) u = 1; int *w = &u; memcpy(&v, w, 4); return EDIT(c != 0, 1); } // unproved
struct pair half_set(void) { struct pair s; s.b = EDIT(1, 2); return s; } // unproved
__attribute__((EDIT(, const))) int claims_const(int *p) { return *p = 1; } // unproved
__attribute__((EDIT(, noreturn))) void claims_noreturn(void) { emit(0); } // unproved

// Numbers
int regrouped(int a, int b, int c) { return EDIT(a + (b + c), a + b + c); } // unproved
int remainder_of(int a, int b) { return EDIT(b == -1 ? 0 : a % b, a % b); } // unproved
unsigned rotated(unsigned x, unsigned n) { return x << n | x >> EDIT((-n & 31), (32 - n)); } // unproved
int leading(unsigned x) { return EDIT(x ? __builtin_clz(x) : 32, __builtin_clz(x)); } // unproved
int absolute(int x) { return EDIT(x < 0 ? (int)-(unsigned)x : x, abs(x)); } // unproved
int assumed(int x) { EDIT(, __builtin_assume(x)); return x; } // unproved
int unreachable(int x) { EDIT(, if (x == 77777) __builtin_unreachable()); return x; } // unproved
int truth(char *p) { return EDIT(*p & 1, *(_Bool *)p); } // unproved
int converted(double x) { EDIT(, int v = x); return 0; } // unproved
double sum(double a, double b, double c) { return EDIT(a + (b + c), a + b + c); } // unproved
double negated(double a) { return EDIT(0 - a, -a); } // unproved
double third(double a) { return EDIT(a / 3, a * (1. / 3)); } // unproved
float twice_rounded(long a) { return EDIT((float), (double))a; } // unproved
int is_number(long double a) { return EDIT(a == a, 1); } // unproved

// Loops
void hangs(unsigned x) { EDIT(, for (;;) if (x != 12345) break); } // unproved
void stops_hanging(unsigned x) { EDIT(for (;;) if (x != 12345) break, ); } // unproved
void hangs_if_odd(unsigned x) { EDIT(, while (x) x -= 2); } // unproved
void stops_hanging_if_odd(unsigned x) { EDIT(for (;; x -= 2) if (!x) break, ); } // unproved
void hangs_by_goto(unsigned x) { EDIT(again: if (x & 1) { x += 2; goto again; }, ); emit(0); } // unproved
void must_now_end(unsigned x) { EDIT(for (;; x -= 2) { if (!x) break; }, for (; x; x -= 2);) } // unproved
void never_again(void) { for (;;) EDIT(emit(0), ); } // unproved
void late_call(void) { for (unsigned i = 0;; i++) emit(EDIT(0, i == 3000000)); } // unproved
unsigned late(unsigned n) { // unproved
  unsigned s = 0; for (unsigned i = 0; i < n; i++) s += EDIT(2, 2 + (i == 3000000)); return s;
}
void late_store(char *p, size_t n) { for (size_t i = 0; i < n; i++) p[i] = EDIT(0, i >> 33); } // unproved
void narrow(char *p, size_t n) { for (EDIT(size_t, unsigned) i = 0; i < n; i++) p[i] = 0; } // unproved
void gains_overflow(unsigned n) { for (EDIT(unsigned, int) i = 0; i != n; i++) emit(i); } // unproved
void not_equal(int a, int b) { for (unsigned i = a; i EDIT(<, !=) b; i++) emit(i); } // unproved
void at_least_once(char *p, int n) { int i = 0; EDIT(while (i < n), do) p[i++] = 0; EDIT(, while (i < n)); } // unproved
void hoisted(int *p, int *n) { EDIT(, int m = *n); for (int i = 0; i < EDIT(*n, m); i++) p[i] = 0; } // unproved
void hoisted_call(int n) { int t = total; for (int i = 0; i < n; i++) emit(EDIT(total, t)); } // unproved
// unproved
void hoisted_division(int n, int d) { EDIT(, int q = 9 / d); for (int i = 0; i < n; i++) emit(EDIT(9 / d, q)); }
// unproved
void sunk(int *p, int n) { EDIT(, int t = total); for (int i = 0; i < n; i++) EDIT(total, t) ^= *p; EDIT(, total = t); }
void sunk_call(int n) { // unproved
  EDIT(, int t = 0); total = 0; for (int i = 0; i < n; i++) emit(++EDIT(total, t)); EDIT(, total = t);
}
// unproved
void copy(char *p, char *q, size_t n) { EDIT(for (size_t i = 0; i < n; i++) p[i] = q[i], memmove(p, q, n)); }
// unproved
void copy_back(char *p, char *q, size_t n) { EDIT(memmove(p, q, n), for (size_t i = 0; i < n; i++) p[i] = q[i]); }
void clear(char *p, int n) { EDIT(for (int i = 0; i < n; i++) p[i] = 0, memset(p, 0, n)); } // unproved
void clear_even(char *p, size_t n) { EDIT(for (size_t i = 0; i < n; i += 2) p[i] = 0, memset(p, 0, n)); } // unproved
void clear_from(char *p, char *c, size_t n) { // unproved
  EDIT(for (size_t i = 0; i < n; i++) p[i] = *c + 1, memset(p, *c + 1, n));
}
unsigned formula(unsigned n) { // unproved
  unsigned s = 0; EDIT(for (unsigned i = 0; i < n; i++) s += i, s = n * (n - 1) / 2); return s;
}
void unrolled(unsigned n) { for (unsigned i = 0; i < n; i++) { emit(i); EDIT(, emit(++i)); } } // unproved
void fused(int *p, int *q, int n) { // unproved
  for (int i = 0; i < n; i++) { p[i] = 0; EDIT(} for (int i = 0; i < n; i++) {, ) q[i] = 1; }
}
int previous(int n) { int a = 0, b = 0; while (n-- > 0) { b = a; a = next(); } return EDIT(a, b); } // unproved
int same_result(void) { int a = next(), b; do b = a, a = next(); while (next()); return EDIT(a == b, 1); } // unproved
int blocks(void) { // unproved
  int *a = 0, *b; do { b = a; a = malloc(4); *a = 1; } while (next()); *a = 2; return b ? EDIT(*b, 2) : 0;
}
// unproved
void release(struct node *p) { while (p) { EDIT(struct node *n = p->next, ); free(p); p = EDIT(n, p->next); } }
int unset_round(int n) { int v EDIT(= 0, ); for (int i = 0; i < n; i++) v = 0; return v; } // unproved
// unproved
int walks_on(char *p, int n) { int r = 0; for (int i = 0; i < n; i++) if (!p[i]) { r = 1; EDIT(break, ); } return r; }
void dead_reads(char *p, unsigned n) { EDIT(, for (unsigned i = 0; i < n; i++) { char c = p[i]; }); } // unproved
void inner(int n) { for (int i = 0, j = 0; i < n; i++) for (EDIT(j = 0, ); j < n; j++) emit(j); } // unproved
int recursive(int x) { return EDIT(0, recursive(x)); } // unproved
int outlives(int n) { // unproved
  EDIT({, ) int v[1] = {1}; EDIT(}, ) for (int i = 0; i < n; i++) { emit(i); EDIT(, *v = 2); } return EDIT(1, *v);
}
int outlives_shared(int n) { // unproved
  int r; EDIT({, ) int v = 1; r = peek(&v); EDIT(}, ) for (int i = 0; i < n; i++) { r ^= i; EDIT(, v = 2);
  } return r ^ EDIT(1, v);
}
int new_slot(void) { // unproved
  EDIT(, int v[1] = {0}); int a; while (next()) EDIT(, *v = 1); EDIT(, a = *v); while (next()) EDIT(, *v = 2);
  return EDIT(1, a == *v);
}
int new_slot_rounds(int n) { // unproved
  EDIT(, int v[1] = {0}); for (int i = 0; i < n; i++) { emit(EDIT(0, *v)); EDIT(, *v = i); } return 0;
}
int summed_twice(unsigned n) { // unproved
  unsigned a = 0; for (unsigned i = 0; i < n; i++) a += 2; return EDIT(a, 2 * n + (n == 99999));
}
unsigned sum_wraps(unsigned n) { unsigned i = 0; EDIT(for (;; i++) if (i > n) break, i = n + 1); return i; } // unproved
unsigned sum_steps(unsigned n) { unsigned i = 0; EDIT(for (;; i += 2) if (i == n) break, i = n); return i; } // unproved
unsigned long sum_steps_wide(unsigned long n) { // unproved
  unsigned long i = 0; EDIT(for (;; i += 2) if (i == n) break, i = n); return i;
}
void fill_own_count(unsigned char *p, unsigned char *n) { // unproved
  EDIT(for (int i = 0; i < *n; i++) p[i] = 0, memset(p, 0, *n));
}
// unproved
void fill_own_pointer(char **p, size_t n) { EDIT(for (size_t i = 0; i < n; i++) (*p)[i] = 0, if (n) memset(*p, 0, n)); }
void two_fills(char *p, char *q, size_t n) { // unproved
  EDIT(for (size_t i = 0; i < n; i++) (p[i] = 0, q[i] = 1), if (n) (memset(p, 0, n), memset(q, 1, n)));
}
// unproved
void smear(char *p, size_t n) { EDIT(for (size_t i = 0; i < n; i++) p[i + 1] = p[i], if (n) memmove(p + 1, p, n)); }
// unproved
void shift(char *p, size_t n) { EDIT(for (size_t i = 0; i < n; i++) p[i] = p[i + 1], if (n) memcpy(p, p + 1, n)); }
// unproved
void fill_word(int *p, size_t n) { EDIT(for (size_t i = 0; i < n; i++) p[i] = 1, if (n) memset(p, 1, 4 * n)); }
void fill_down(char *p, size_t n) { EDIT(for (size_t i = n; i > 0; i--) p[i] = 1, if (n) memset(p, 1, n)); } // unproved
int after_loop(int *p, int *q, int n) { *q = 1; for (int i = 0; i < n; i++) p[i] = 2; return EDIT(*q, 1); } // unproved
// unproved
int after_loop_table(int n) { table[5] = 1; for (int i = 0; i < n; i++) table[i] = 2; return EDIT(table[5], 1); }
// unproved
int after_loop_slot(int n) { int t[8]; t[5] = 1; for (int i = 0; i < n; i++) t[i] = 2; return EDIT(t[5], 1); }
// unproved
int after_loop_cell(int *p, int *q, int n) { *q = 1; for (int i = 0; i < n; i++) *p = i; return EDIT(*q, 1); }
int after_loop_moving(int *p, int n) { // unproved
  p[5] = 1; int *q = p; for (int i = 0; i < n; i++) *q++ = 2; return EDIT(p[5], 1);
}
int after_inner(int n) { // unproved
  total = 1; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) total = 2; return EDIT(total, 1);
}
// unproved
int after_inner_call(int n) { total = 1; for (int i = 0; i < n; i++) if (i == 77777) emit(0); return EDIT(total, 1); }
int pure_in_loop(int *p, int n) { // unproved
  int a = peek(p), b = a; for (int i = 0; i < n; i++) { b = peek(p); total++; } return EDIT(b, a);
}
void two_sunk(int *p, int *q, int n) { // unproved
  EDIT(, if (n <= 0) return; int a = *p; int b = *q); for (int i = 0; i < n; i++) { EDIT(*p, a) ^= i; EDIT(*q,
  b) ^= 1; } EDIT(, *p = a; *q = b);
}
// unproved
void sunk_unguarded(int *p, int n) { EDIT(, int a = *p); for (int i = 0; i < n; i++) EDIT(*p, a) ^= i; EDIT(, *p = a); }
void stale_hang(int *p) { EDIT(*p = 1, ); for (;;) if (next()) break; *p = 1; } // unproved
int two_loops(int n) { int a = 0, b = 0; while (next()) a++; while (next()) b++; return EDIT(a == b, 1); } // unproved
// unproved
int two_ways(int c) { int a = 0; if (c) while (next()) a ^= 1; else while (next()) a ^= 2; return EDIT(a, a & 1); }
void outer_spins(int n) { for (;;) { for (int i = 0; i < n; i++) emit(i); EDIT(if (n <= 0) return, ); } } // unproved
void inner_spins(int n) { for (int i = 0; i < n; i++) { emit(i); EDIT(, for (;;) if (i != 77777) break); } } // unproved
// unproved
void first_inner_spins(int n) { for (int i = 0; i < n; i++) { emit(i); EDIT(for (;;) if (i != 77777) break, ); } }
void stalls(unsigned n) { for (unsigned i = 0;;) { if (i >= n) break; i += EDIT(1, i != 77777); } } // unproved
void first_stalls(unsigned n) { for (unsigned i = 0;;) { if (i >= n) break; i += EDIT(i != 77777, 1); } } // unproved
void overflow_ahead(int x) { for (;; x++) emit(EDIT(x == 2147483647, 0)); } // unproved
void overflow_far_ahead(int x) { for (;;) { emit(EDIT(x == 2147483646, 0)); x++; } } // unproved
void null_ahead(int *p) { for (;;) { emit(EDIT(!p, 0)); total = *p; } } // unproved
void null_far_ahead(int *p) { for (int i = 0;; i = 1) { if (i) total = *p; emit(EDIT(!p, 0)); } } // unproved
