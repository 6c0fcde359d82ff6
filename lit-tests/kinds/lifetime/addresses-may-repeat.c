// Equal addresses are legal here: self-assignment, a block grown in place, a block reused.
#include <stdint.h>
#include <stdlib.h>
struct point { long x, y, z; };

int assign(struct point *a, const struct point *b)
{
    *a = *b;
    return a == b;
}

char *grow(char *p, size_t n, int *moved)
{
    uintptr_t before = (uintptr_t)p;
    char *q = realloc(p, n + 1);
    if (!q)
        return NULL;
    q[0] = 1;
    *moved = (uintptr_t)q != before;
    return q;
}

char *replace(char *p, size_t n, int *reused)
{
    uintptr_t before = (uintptr_t)p;
    free(p);
    char *q = malloc(n + 1);
    if (!q)
        return NULL;
    *q = 1;
    *reused = (uintptr_t)q == before;
    return q;
}

// RUN: %expect %s
