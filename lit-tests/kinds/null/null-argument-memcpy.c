// An empty slice may carry a null pointer; passing it to memcpy kills the later null test.
#include <string.h>
struct slice { const char *data; size_t len; };
struct field { char text[64]; size_t len; int absent; };

int field_set(struct field *f, struct slice s)
{
    if (s.len > sizeof f->text)
        return -1;
    memcpy(f->text, s.data, s.len); // cause
    f->len = s.len;
    if (s.data == NULL) // unstable: null-argument
        f->absent = 1;
    return 0;
}

int field_set_fixed(struct field *f, struct slice s)
{
    if (s.len > sizeof f->text)
        return -1;
    f->len = s.len;
    if (s.data == NULL)
        f->absent = 1;
    else
        memcpy(f->text, s.data, s.len);
    return 0;
}

// RUN: %expect %s
