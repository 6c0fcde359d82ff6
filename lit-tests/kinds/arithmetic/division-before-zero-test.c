// A remainder in a declaration uses a field that is then reloaded and tested for zero.
#include <stdint.h>
struct history { uint32_t newest; uint32_t depth; uint8_t *seen; };
struct session { struct history *history; };

void note_packet(struct session *s, uint32_t serial)
{
    struct history *h = s->history;
    uint32_t slot = serial % h->depth; // cause
    if (!h->depth) // unstable: division-by-zero
        return;
    if (serial > h->newest)
        h->newest = serial;
    h->seen[slot] = 1;
}

void note_packet_fixed(struct session *s, uint32_t serial)
{
    struct history *h = s->history;
    if (!h->depth)
        return;
    uint32_t slot = serial % h->depth;
    if (serial > h->newest)
        h->newest = serial;
    h->seen[slot] = 1;
}

// RUN: %expect %s
