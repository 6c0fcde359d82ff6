// A too-large shift count is meant to be caught by the shifted bit falling off the end.
#include <stdint.h>
struct volume { uint8_t log_cluster; uint32_t blocks; uint32_t clusters; };

int volume_layout(struct volume *v)
{
    uint32_t per_cluster = 1u << v->log_cluster; // cause
    if (per_cluster == 0) // unstable: oversized-shift
        return -1;
    v->clusters = v->blocks / per_cluster;
    return 0;
}

int volume_layout_fixed(struct volume *v)
{
    if (v->log_cluster > 31)
        return -1;
    uint32_t per_cluster = 1u << v->log_cluster;
    v->clusters = v->blocks / per_cluster;
    return 0;
}

// RUN: %expect %s
