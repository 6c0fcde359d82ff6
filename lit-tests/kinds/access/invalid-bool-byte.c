// A bool field filled from the wire is read as a bool before its raw byte is validated.
#include <stdbool.h>
struct setting { unsigned short id; bool enabled; };
void publish(unsigned id, int on);

int setting_apply(const struct setting *s)
{
    const unsigned char *raw = (const unsigned char *)&s->enabled;
    bool on = s->enabled; // cause
    if (*raw > 1) // unstable: invalid-value
        return -1;
    publish(s->id, on);
    return 0;
}

int setting_apply_fixed(const struct setting *s)
{
    const unsigned char *raw = (const unsigned char *)&s->enabled;
    if (*raw > 1)
        return -1;
    publish(s->id, s->enabled);
    return 0;
}

// RUN: %expect %s
