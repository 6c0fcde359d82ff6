// A field is tested again after an opaque call, or a store that may alias it, could have cleared it.
#include <stddef.h>
struct peer { int sent; };
struct client { struct peer *peer; unsigned stride; };
void pump_events(struct client *c);

int after_call(struct client *c)
{
    c->peer->sent = 1;
    pump_events(c);
    if (c->peer == NULL)
        return -1;
    return c->peer->sent;
}

int after_store(struct client *c, struct peer **slot)
{
    int sent = c->peer->sent;
    *slot = NULL;
    return c->peer == NULL ? -1 : sent;
}

unsigned after_update(struct client *c, unsigned *knob, unsigned bytes)
{
    unsigned rows = bytes / c->stride;
    *knob = 0;
    return c->stride == 0 ? 0 : rows;
}

// RUN: %expect %s
