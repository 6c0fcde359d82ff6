// Tests for NaN and infinity, where the flags rule those out.
// flags: -ffast-math
#include <cfloat>
#include <cmath>

int orders(double x, double y) { return x < y ? -1 : x > y; }
int both_signs(double x) { if (x < 0) return -1; if (x >= 0) return 1; return 1; }
int is_large(float x) { return x > 1e30f; }
int by_bits(double x) { unsigned long long b; __builtin_memcpy(&b, &x, 8); return b << 1 > 0xffe0000000000000; }

int nan(const double *x) { if (std::isnan(*x)) return -1; return 0; } // unstable: finite-math // says: 'std::isnan(*x)' is always false
int finite(float x) { if (!std::isfinite(x)) return -1; return 0; } // unstable: finite-math // says: '!std::isfinite(x)' is always false
int infinite(double x, int y) { return std::isinf(x) ? y : 0; } // unstable: finite-math
int itself(double x) { return x != x; } // unstable: finite-math // says: for x = NaN
int huge(double x) { return x == HUGE_VAL; } // unstable: finite-math
int past_largest(float x) { return x > FLT_MAX; } // unstable: finite-math
int builtin(double x) { if (x > 1) return 2; return __builtin_isnan(x); } // unstable: finite-math

// RUN: %expect %s
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
// RUN: %check -O2 %s 2>&1 | count 0
// RUN: %check -O2 -fno-honor-nans %s 2>&1 | not grep -E 'isinf|HUGE_VAL|FLT_MAX'
