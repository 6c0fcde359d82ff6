// A range test followed by a wrap test on an unsigned length.
#include <string.h>

int clear_prefix(char *buf, char *end, unsigned len)
{
    if (buf + len >= end)
        return -1;
    if (buf + len < buf) // unstable: pointer-overflow
        return -1;
    memset(buf, 0, len);
    return 0;
}

// RUN: %expect %s
