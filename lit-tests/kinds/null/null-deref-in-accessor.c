// The dereference hides in a small accessor; the caller's own null test comes after the call.
#include <stddef.h>
struct unit { const char *label; double scale; };
struct column { int width; const struct unit *unit; };
const struct column *find_column(int index);
int emit_unit(const struct unit *u);

static inline const struct unit *column_unit(const struct column *c)
{
    return c->unit; // cause
}

int copy_column(int index)
{
    const struct column *col = find_column(index);
    const struct unit *u = column_unit(col); // cause
    if (col == NULL) // unstable: null-deref
        return -1;
    return emit_unit(u);
}

int copy_column_fixed(int index)
{
    const struct column *col = find_column(index);
    if (col == NULL)
        return -1;
    return emit_unit(column_unit(col));
}

// RUN: %expect %s
