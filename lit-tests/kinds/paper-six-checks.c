// The six sanity checks with which the STACK paper surveys compilers.
#include <stdlib.h>

int pointer_wraps(char *p) { return p + 100 < p; } // unstable: pointer-overflow

int null_after_use(int *p)
{
    int v = *p; // cause
    if (!p) // unstable: null-deref
        return -1;
    return v;
}

int sum_wraps(int x) { return x + 100 < x; } // unstable: signed-overflow

int positive_sum_wraps(int x)
{
    if (x <= 0)
        return 0;
    return x + 100 < 0; // unstable: signed-overflow
}

int shifted_out(int x) { return !(1 << x); } // unstable: oversized-shift

int most_negative(int x) { return abs(x) < 0; } // unstable: abs-overflow

// RUN: %expect %s
