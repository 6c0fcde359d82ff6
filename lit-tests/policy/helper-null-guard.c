// Shared helpers are defensive; the checks are redundant only in the callers they are inlined into.
#include <stddef.h>
struct object { int refs; int kind; };
void object_destroy(struct object *o);

static inline void object_put(struct object *o)
{
    if (o == NULL)
        return;
    if (--o->refs == 0)
        object_destroy(o);
}

static inline unsigned safe_ratio(unsigned a, unsigned b) { return b == 0 ? 0 : a / b; }

int take_kind(struct object *o)
{
    int kind = o->kind;
    object_put(o);
    return kind;
}

void drop_optional(struct object *o) { object_put(o); }

unsigned spread(unsigned total, unsigned parts) { return total % parts + safe_ratio(total, parts); }

// RUN: %expect %s
