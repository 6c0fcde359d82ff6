// The use after the loop speaks of the last iteration only; the loop's test is live.
#include <stdlib.h>
struct page { int used; };

struct page *page_new(void)
{
    struct page *p;
    while (!(p = malloc(sizeof *p))) {
    }
    p->used = 0;
    return p;
}

// RUN: %expect %s
