// The pointer is dereferenced on only some of the paths that reach its null test.
#include <stddef.h>
struct options { int level; int verbose; };

int pick_level(const struct options *o, int strict)
{
    int level = 3;
    if (strict)
        level = o->level;
    if (o == NULL)
        return level;
    return o->verbose ? 9 : level;
}

int last_level(const struct options *o, size_t n)
{
    int level = 0;
    for (size_t i = 0; i < n; i++)
        level = o[i].level;
    return o ? level : -1;
}

// RUN: %expect %s
