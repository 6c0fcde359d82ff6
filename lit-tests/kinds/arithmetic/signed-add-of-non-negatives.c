// Two values known to be non-negative are added and the sum is tested for being negative.
#include <stdint.h>
struct extent_map { int64_t file_size; int64_t last_end; };

int extent_add(struct extent_map *map, int64_t start, int64_t span)
{
    if (start < 0 || span < 0)
        return -1;
    int64_t end = start + span; // cause
    if (end < 0) // unstable: signed-overflow
        return -2;
    if (end > map->file_size)
        return -3;
    map->last_end = end;
    return 0;
}

int extent_add_fixed(struct extent_map *map, int64_t start, int64_t span)
{
    if (start < 0 || span < 0)
        return -1;
    if (span > INT64_MAX - start)
        return -2;
    int64_t end = start + span;
    if (end > map->file_size)
        return -3;
    map->last_end = end;
    return 0;
}

// RUN: %expect %s
