// A header word is loaded from a caller's buffer before the buffer's alignment is tested.
#include <stddef.h>
#include <stdint.h>
struct index_view { const uint32_t *words; uint32_t count; };

int index_open(struct index_view *v, const void *raw, size_t size)
{
    if (size < sizeof(uint32_t))
        return -1;
    const uint32_t *words = raw;
    uint32_t count = words[0]; // cause
    if ((uintptr_t)raw & 3) // unstable: misaligned
        return -2;
    v->words = words + 1;
    v->count = count;
    return 0;
}

int index_open_fixed(struct index_view *v, const void *raw, size_t size)
{
    if (size < sizeof(uint32_t))
        return -1;
    if ((uintptr_t)raw & 3)
        return -2;
    const uint32_t *words = raw;
    v->words = words + 1;
    v->count = words[0];
    return 0;
}

// RUN: %expect %s
