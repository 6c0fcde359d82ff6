// RUN: %expect %s
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

int wrap(int a, int b) { return a + b < a; } // unstable: signed-overflow
int mirrored(int a, int b) { return a <= b + a; } // unstable: signed-overflow
int difference(int a, int b) { return a - b > a; } // unstable: signed-overflow
int back(char *p, long n) { return p - n > p; } // unstable: pointer-overflow
int two_steps(char *p, size_t offset, size_t n) { return p + offset + n < p; } // unstable: pointer-overflow
int scaled(int *p, unsigned n) { return p + n < p; } // unstable: pointer-overflow
int negated(int a) { return a < 0 && -a < 0; } // unstable: signed-overflow
int smallest(int a) { return a != 0 && a == -a; } // unstable: signed-overflow
int sign(int64_t a, int64_t b) { return a > 0 && b > 0 && a * b <= 0; } // unstable: signed-overflow
int smaller(int64_t a, int64_t b) { return a > 0 && b > 0 && a * b < a; } // unstable: signed-overflow
int by_constant(int64_t a) { return a * 1000 / 1000 != a; } // unstable: signed-overflow
int by_first(int a, int b) { return a != 0 && a * b / a != b; } // unstable: signed-overflow
int unguarded(int64_t a, int64_t b) { return a * b / b != a; } // unstable: signed-overflow
int long_abs(long a) { return labs(a) < 0; } // unstable: abs-overflow
int wide_count(int a, long n) { int v = a << n; return n > 31 ? 0 : v; } // unstable: oversized-shift
int trailing(unsigned long v) { int n = __builtin_ctzl(v); return v ? n : 64; } // unstable: builtin-zero
int not_a_number(double d) { int n = d; return d != d ? 0 : n; } // unstable: float-cast
int widened(float f) { int n = f; return f > 3e9 ? 0 : n; } // unstable: float-cast
unsigned below_zero(double d) { unsigned n = d; return d <= -1 ? 0 : n; } // unstable: float-cast

int grows(int a, int b) { return a < a + b; } // pedantic: signed-overflow
int near_the_end(char *p, long n) { char *end = p + n; return p <= end - 32; }
int unsigned_product(uint64_t a, uint64_t b) { return b && a * b / b != a; }
int remainder_is_smaller(unsigned a, unsigned b) { return a % b >= b; } // pedantic: division-by-zero
int fraction_fits(double d) { int n = d; return d > 2147483647.0 ? 0 : n; }
unsigned small_negative(double d) { unsigned n = d; return d < 0 ? 0 : n; }
