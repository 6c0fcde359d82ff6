// A loop doubles a signed size and counts on it turning non-positive in order to stop.
#include <limits.h>
struct pool { int capacity; };
int pool_fits(const struct pool *p, int size);

int pool_grow(struct pool *p)
{
    int size = 16;
    while (size > 0) { // unstable: signed-overflow
        if (pool_fits(p, size)) {
            p->capacity = size;
            return 0;
        }
        size *= 2; // cause
    }
    return -1;
}

int pool_grow_fixed(struct pool *p)
{
    for (int size = 16;; size *= 2) {
        if (pool_fits(p, size)) {
            p->capacity = size;
            return 0;
        }
        if (size > INT_MAX / 2)
            return -1;
    }
}

// RUN: %expect %s
