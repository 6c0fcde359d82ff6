// Code that is dead for ordinary reasons, with no help from undefined behaviour.
#include <stddef.h>
#define TRACING 0
struct item { long weight; };
void trace(const char *message);

long weigh(const struct item *it, unsigned char grade)
{
    if (it == NULL)
        return -1;
    long w = it->weight;
    if (0)
        trace("never");
    if (TRACING && w > 10)
        trace("heavy");
    if (sizeof(long) < 4)
        trace("narrow long");
    if (it == NULL)
        trace("already handled above");
    int scaled = grade + 1;
    if (scaled < 0)
        trace("promoted value cannot wrap");
    return w ^ scaled;
}

// RUN: %expect %s
