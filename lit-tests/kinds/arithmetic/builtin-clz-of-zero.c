// An empty region is recognised by a leading-zero count of 32, which the builtin never promises.
#include <stdint.h>
struct region { uint32_t size; uint8_t order; };

static inline int bit_length(uint32_t v)
{
    return 32 - __builtin_clz(v); // cause
}

int region_encode(struct region *r)
{
    int bits = bit_length(r->size); // cause
    if (bits == 0) // unstable: builtin-zero
        return -1;
    r->order = (uint8_t)(bits - 1);
    return 0;
}

int region_encode_fixed(struct region *r)
{
    if (r->size == 0)
        return -1;
    r->order = (uint8_t)(bit_length(r->size) - 1);
    return 0;
}

// RUN: %expect %s
