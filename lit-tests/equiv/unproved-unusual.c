// Edits of unusual code that look harmless, and are not. None may be proved.
// RUN: %python %S/../tools/edits.py %s %t
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void emit(int);
void use(void *);
int next(void);
int peek(int *) __attribute__((pure));
struct two { long a, b; } both(void), pure_both(int) __attribute__((const));
struct big { long a[4]; };
void take(struct big);
int total, table[8];
extern int weak __attribute__((weak));
extern int same __attribute__((alias("total")));
extern int renamed __asm__("total");
void maybe(void) __attribute__((weak));
static const int digits[4] = {1, 2, 3, 4};
static const struct { char c; int v; } rows[2] = {{1, 2}, {3, 4}};
typedef int four __attribute__((vector_size(16)));

// Variables and constants
int by_alias(void) { total = 1; same = 2; return EDIT(total, 1); } // unproved
int by_label(void) { total = 1; renamed = 2; return EDIT(total, 1); } // unproved
int weak_address(void) { return EDIT(&weak != 0, 1); } // unproved
void weak_call(void) { EDIT(if (maybe), ) maybe(); } // unproved
int low_bits(void) { return EDIT((uintptr_t)&total & 4, 0); } // unproved
int literals(void) { const char *a = "ab", *b = "b"; return EDIT(a + 1 == b, 0); } // unproved
int into_constant(const int *p) { return EDIT(p == digits ? *p : 0, 0); } // unproved
int table_bytes(unsigned i) { return EDIT(((const char *)digits)[i & 15], digits[i >> 2 & 3]); } // unproved
int table_rows(unsigned i) { return EDIT(rows[i & 1].v, rows[i & 1].c); } // unproved

// Structs, vectors and blocks of bytes
int halves(void) { struct two t = both(); return EDIT(t.a == t.b, 1); } // unproved
int halves_twice(void) { return EDIT(both().a == both().a, (both(), both(), 1)); } // unproved
int halves_pure(int x) { return EDIT(pure_both(x).a, pure_both(x).b); } // unproved
int halves_pure_arg(int x) { return EDIT(pure_both(x).a, pure_both(x + 1).a); } // unproved
void by_value(struct big *p) { struct big b = *p; b.a[3] = EDIT(1, 2); take(b); } // unproved
struct big result_slot(void) { struct big b = {0}; b.a[3] = EDIT(1, 2); return b; } // unproved
int lanes(four v, unsigned i) { return v[i & EDIT(3, 1)]; } // unproved
four shuffled(four v) { return __builtin_shufflevector(v, v, 0, 1, EDIT(2, 3), EDIT(3, 2)); } // unproved
int lane_out(four v, unsigned i) { return EDIT(i < 4 ? v[i] : 0, v[i] & -(i < 4)); } // unproved
void copy_self(struct big *p, struct big *q) { *p = *q; EDIT(q->a[0] = 1, ); *q = *p; } // unproved
// unproved
int copy_then_write(struct big *p, struct big *q) { struct big b = *q; p->a[0] = 1; return EDIT(b.a[0], q->a[0]); }
int fill_part(char *p, size_t n) { p[5] = 1; memset(p, 0, n); return EDIT(p[5], 0); } // unproved
int fill_part_old(char *p, size_t n) { p[5] = 1; memset(p, 0, n); return EDIT(p[5], 1); } // unproved
int straddle(char *p, char *q) { // unproved
  int v = 0x01020304, w; memcpy(p, &v, 4); *q = 9; memcpy(&w, p, 4); return EDIT(w, p == q ? 0x01020309 : v);
}

// The library
void append(char *p) { EDIT(strcat, strcpy)(p, "a"); } // unproved
void terminator(char *p) { EDIT(strcpy(p, "ab"), memcpy(p, "ab", 2)); } // unproved
void padded(char *p) { EDIT(strncpy(p, "ab", 8), strcpy(p, "ab")); } // unproved
int length_slot(void) { char s[4] = "ab"; s[1] = EDIT(0, 1); return strlen(s); } // unproved
int length_offset(unsigned i) { return EDIT(strlen("ab" + (i & 1)), 2); } // unproved
int signed_bytes(char *a) { return EDIT(strcmp(a, "") > 0, *a > 0); } // unproved
int prefix(char *a) { return EDIT(!strcmp(a, "ab"), !strncmp(a, "ab", 2)); } // unproved
int long_prefix(char *a, char *b, size_t n) { return !EDIT(strncmp, memcmp)(a, b, n); } // unproved
void percent(void) { EDIT(printf("%%"), fputs("%%", stdout)); } // unproved
void nul(void) { EDIT(putchar(0), printf("\0")); } // unproved
void nul_written(FILE *f) { EDIT(fwrite("a\0b", 1, 3, f), fputs("a\0b", f)); } // unproved
void wide_character(int c) { EDIT(putchar(c), printf("%d", c)); } // unproved
void character_stream(FILE *f) { EDIT(fputc((long)f, f), putchar((long)f)); } // unproved
void string_stream(FILE *f, char *s) { EDIT(fputs(s, f), fprintf(f, "%s\n", s)); } // unproved
int environment(void) { char *a = getenv("A"); setenv("A", "b", 1); return EDIT(a == getenv("A"), 1); } // unproved
int two_blocks(void) { void *a = malloc(1), *b = malloc(1); return EDIT(a == b, 0); } // unproved
int moved(int *p) { *p = 1; int *q = realloc(p, 8); return q ? EDIT(*q, 2) : 0; } // unproved

// Numbers
int zero_sign(double a) { return EDIT(signbit(a) != 0, a < 0); } // unproved
double smaller(double a, double b) { return EDIT(fmin(a, b), a < b ? a : b); } // unproved
double times_zero(double a) { return EDIT(a * 0, 0); } // unproved
double minus_self(double a) { return EDIT(a - a, 0); } // unproved
double swapped(double a, double b) { return EDIT(a - b, -(b - a)); } // unproved
double fused(double a, double b, double c) { return EDIT(fma(a, b, c), a * b + c); } // unproved
float narrowed(double a) { return EDIT((float)a + 1.f, a + 1); } // unproved
double from_unsigned(int a) { return EDIT(a, (unsigned)a); } // unproved
int round_trip(int a) { return EDIT((int)(float)a, a); } // unproved
double tiny_divisor(float a) { return EDIT(a / 0x1p-140f, a * 0x1p140f); } // unproved
long double wide_minus(long double a, long double b) { return EDIT(a - b, b - a); } // unproved
int wide_equal(long double a, long double b) { return EDIT(a == b, !(a < b) && !(a > b)); } // unproved
int wide_mul(__int128 a) { return EDIT(a * 2 > a, a > 1); } // unproved
int overflowed(int a, int b) { // unproved
  int r; unsigned u; return EDIT(__builtin_add_overflow(a, b, &r), __builtin_add_overflow((unsigned)a, (unsigned)b,
  &u));
}
// unproved
unsigned rotate(unsigned x, unsigned n) { return EDIT(__builtin_rotateleft32, __builtin_rotateright32)(x, n); }
int rem_sign(int a) { return EDIT(a % 4, a & 3); } // unproved

// Jumps, assembly and shared memory
int cases(int x) { switch (x) { case 1: emit(1); EDIT(, break); case 2: emit(2); } return 0; } // unproved
int indirect(int (*f)(void), int (*g)(void)) { return EDIT(f, g)(); } // unproved
int indirect_known(int (*f)(void)) { return EDIT(f, next)(); } // unproved
int asm_text(int x) { __asm__(EDIT("incl %0", "decl %0") : "+r"(x)); return x; } // unproved
int asm_writes(int *p) { *p = 1; __asm__("" : "+m"(*p)); return EDIT(*p, 1); } // unproved
int asm_reads(int *p) { int r; EDIT(*p = 1, ); __asm__("" : "=r"(r) : "m"(*p)); *p = 2; return r; } // unproved
// unproved
int asm_twice(void) { int a, b; __asm__ volatile("" : "=r"(a)); __asm__ volatile("" : "=r"(b)); return EDIT(a, b); }
int atomic_seen(int *p) { *p = 1; __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); return EDIT(*p, 1); } // unproved
int volatile_reads(int *p) { EDIT(*p = 1, ); int v = *(volatile int *)p; *p = 2; return v; } // unproved
int volatile_own(void) { int v = EDIT(1, 2); return *(volatile int *)&v; } // unproved

// Slots
void size_of_array(int n) { char b[EDIT(n, n + 1)]; use(b); } // unproved
void slot_for_static(void) { EDIT(static, ) int a; a = 0; use(&a); } // unproved
void swapped_slots(void) { int a = 1, b = 2; use(&a); use(&b); emit(EDIT(a, b)); } // unproved
int unknown_index(int i, int j) { int t[4] = {0}; t[i & 3] = 1; return EDIT(t[j & 3], i == j); } // unproved
int either_slot(int c) { int a[1] = {1}, b[1] = {2}; int *p = c ? a : b; *p = 3; return EDIT(*a, 1); } // unproved
int slot_or_parameter(int c, int *q) { int a[1] = {1}; int *p = c ? a : q; *p = 3; return EDIT(*a, 1); } // unproved
int slot_of_many(int c) { // unproved
  int a[1] = {1}, b[1], d[1], e[1], f[1]; int *p = c == 0 ? a : c == 1 ? b : c == 2 ? d : c == 3 ? e : f; *p = 3;
  return EDIT(*a, 1);
}
// unproved
int slot_by_comparison(int *q) { int a[1] = {1}; uintptr_t n = (uintptr_t)a; *(int *)n = 2; return EDIT(*a, 1); }
int parameter_moves(int *p) { int a[1] = {1}; p = a; *p = 2; return EDIT(*a, 1); } // unproved
int restricted_moves(int *restrict p, int *q) { *q = 1; p = q; *p = 2; return EDIT(*q, 1); } // unproved
int block_comes_back(void) { // unproved
  int *p = malloc(4); use(p); int *q = (int *)(long)next(); *p = 1; *q = 2; return EDIT(*p, 1);
}
