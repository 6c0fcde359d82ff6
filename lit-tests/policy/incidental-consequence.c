// Provably constant, but only by a side effect of unrelated code: neither check is about the UB.
#include <stddef.h>
struct arena { void *bins[8]; size_t next_size; };
int *make_widths(int columns);
int has_column(int i);
void separator(void);
void *try_map(size_t size);

int total_width(int columns)
{
    int *widths = columns > 0 ? make_widths(columns) : NULL;
    int total = 0;
    for (int i = 0; has_column(i); i++) {
        total += widths[i];
        if (columns > 0)
            separator();
    }
    return total;
}

void *refill(struct arena *a, unsigned bin)
{
    if (a->bins[bin])
        return a->bins[bin];
    size_t needed = ((size_t)16 << bin) + 64, size = a->next_size;
    void *block = try_map(size);
    if (!block && size > 1 << 20 && size / 2 >= needed)
        block = try_map(size / 2);
    return block;
}

// RUN: %expect %s
