// An early goto reaches a test of a pointer that was never set, so the early exit is dead.
#include <stdlib.h>
int fill_record(char *buffer, size_t size);

int read_record(size_t size)
{
    char *buffer;
    int rc = -1;
    if (size > 4096) // unstable: uninitialized
        goto out;
    buffer = malloc(size);
    if (buffer != NULL)
        rc = fill_record(buffer, size);
out:
    if (buffer != NULL) // cause
        free(buffer);
    return rc;
}

int read_record_fixed(size_t size)
{
    char *buffer = NULL;
    int rc = -1;
    if (size > 4096)
        goto out;
    buffer = malloc(size);
    if (buffer != NULL)
        rc = fill_record(buffer, size);
out:
    if (buffer != NULL)
        free(buffer);
    return rc;
}

// RUN: %expect %s
