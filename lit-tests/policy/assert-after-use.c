// Assertions restate preconditions that earlier statements already relied on.
#include <assert.h>
#include <stddef.h>
struct ring { unsigned head, size; int *slot; };

int ring_peek(const struct ring *r, unsigned ahead)
{
    unsigned at = (r->head + ahead) % r->size;
    assert(r != NULL);
    assert(r->size != 0);
    int *slot = r->slot;
    int value = slot[at];
    assert(slot);
    return value;
}

// RUN: %expect %s
