// The wrap test at + len < at on a signed length reduces to len < 0.
#include <stddef.h>
struct blob { const char *base; size_t size; };

static const char *blob_at(const struct blob *b, size_t offset)
{
    return b->base + offset;
}

const void *blob_range(const struct blob *b, size_t offset, long len)
{
    if (offset > b->size)
        return NULL;
    const char *at = blob_at(b, offset);
    if (at + len < at) // unstable: pointer-overflow
        return NULL;
    return at;
}

const void *blob_range_fixed(const struct blob *b, size_t offset, long len)
{
    if (offset > b->size)
        return NULL;
    if (len < 0 || (size_t)len > b->size - offset)
        return NULL;
    return blob_at(b, offset);
}

// RUN: %expect %s
