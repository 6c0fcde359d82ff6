// Operations that are undefined on every execution that reaches them.
#include <limits.h>

int spread(int total, int parts)
{
    if (parts != 0)
        return total;
    return total / parts; // undefined: division-by-zero
}

unsigned high_bit(unsigned n)
{
    if (n >= 32)
        return 1u << n; // undefined: oversized-shift
    return 0;
}

int next_id(int id)
{
    if (id == INT_MAX)
        return id + 1; // undefined: signed-overflow
    return id + 1;
}

int may_overflow_is_not_enough(int a, int b) { return a * b / b; }

// RUN: %expect %s
