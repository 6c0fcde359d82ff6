// A word is cleared, patched through a 16-bit pointer, and then tested as if the patch were visible.
#include <stdint.h>
#include <string.h>
struct route { uint32_t labels; uint32_t metric; };

int route_set_label(struct route *r, unsigned which, uint16_t label)
{
    uint16_t *half = (uint16_t *)&r->labels;
    r->labels = 0;
    half[which & 1] = label; // cause
    if (r->labels == 0) // unstable: strict-aliasing
        return -1;
    r->metric = 1;
    return 0;
}

int route_set_label_fixed(struct route *r, unsigned which, uint16_t label)
{
    unsigned char *bytes = (unsigned char *)&r->labels;
    r->labels = 0;
    memcpy(bytes + 2 * (which & 1), &label, sizeof label);
    if (r->labels == 0)
        return -1;
    r->metric = 1;
    return 0;
}

// RUN: %expect %s
