// The programmer wrote these checks; macros only wrap them or supply a constant.
#include <assert.h>
#include <stddef.h>
#define unlikely(x) __builtin_expect(!!(x), 0)
#define RETURN_IF(c, v) do { if (c) return (v); } while (0)
#define ADD_WRAPS(a, b) ((a) + (b) < (a))
struct device { int flags; };

int poll_device(struct device *d)
{
    int flags = d->flags; // cause
    if (unlikely(!d)) // unstable: null-deref
        return -1;
    return flags;
}

int constant_first(struct device *d)
{
    int flags = d->flags; // cause
    if (NULL == d) // unstable: null-deref
        return -1;
    return flags;
}

int early_return(struct device *d)
{
    int flags = d->flags; // cause
    RETURN_IF(d == NULL, -1); // unstable: null-deref
    return flags;
}

int asserted(int a)
{
    assert(a + 100 > a); // unstable: signed-overflow
    return a + 100;
}

int macro_is_wrong_by_itself(int a) { return ADD_WRAPS(a, 16); } // unstable: signed-overflow
int macro_is_right_here(unsigned a) { return ADD_WRAPS(a, 16); }

int asserted_result(int a, int b)
{
    if (b < 0)
        return 0;
    int sum = a + b; // cause
    assert(sum >= a); // unstable: signed-overflow
    return sum;
}

// RUN: %expect %s
