// The old pointer is written through after realloc, so the did-it-move test has only one outcome.
#include <stdlib.h>
struct names { char **list; char **published; };

int names_grow(struct names *n, unsigned used)
{
    char **old = n->list;
    char **grown = realloc(old, ((size_t)used + 16) * sizeof *old); // cause
    old[used] = NULL; // cause
    if (grown != old) // unstable: use-after-realloc
        n->published = grown;
    n->list = grown;
    return 0;
}

int names_grow_fixed(struct names *n, unsigned used)
{
    char **grown = realloc(n->list, ((size_t)used + 16) * sizeof *grown);
    if (grown == NULL)
        return -1;
    grown[used] = NULL;
    n->published = n->list = grown;
    return 0;
}

// RUN: %expect %s
