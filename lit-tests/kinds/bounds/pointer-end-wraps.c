// An end pointer built from a huge unsigned limit is clamped if it compares below the start.
#include <stddef.h>
#include <stdint.h>

size_t bounded_length(const char *text, size_t limit)
{
    const char *stop = text + limit; // cause
    const char *at = text;
    if (stop < text) // unstable: pointer-overflow
        stop = (const char *)UINTPTR_MAX;
    while (at < stop && *at != '\0')
        at++;
    return (size_t)(at - text);
}

size_t bounded_length_fixed(const char *text, size_t limit)
{
    size_t n = 0;
    while (n < limit && text[n] != '\0')
        n++;
    return n;
}

// RUN: %expect %s
