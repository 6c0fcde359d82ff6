// Overflow tests that rest on unsigned wrap-around, promotion, preconditions or builtins.
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

int add_sizes(size_t a, size_t b, size_t *out) { *out = a + b; return *out < a; }
int mul_sizes(size_t a, size_t b, size_t *out) { *out = a * b; return a != 0 && *out / a != b; }
int range_wraps(const void *p, size_t n) { return (uintptr_t)p + n < (uintptr_t)p; }
int add_shorts(uint16_t a, uint16_t b) { return (uint16_t)(a + b) < a; }
int wraps_negative(int a, int b) { return a >= 0 && b >= 0 && (int)((unsigned)a + (unsigned)b) < 0; }
int mul_wide(int a, int b) { int64_t p = (int64_t)a * b; return p > INT_MAX || p < INT_MIN; }

int add_saturating(int a, int b)
{
    int sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b < 0 ? INT_MIN : INT_MAX;
    return sum;
}

unsigned count_bits(uint32_t v)
{
    unsigned n = 0;
    for (uint32_t bit = 1; bit != 0; bit <<= 1)
        n += (v & bit) != 0;
    return n;
}

// RUN: %expect %s
