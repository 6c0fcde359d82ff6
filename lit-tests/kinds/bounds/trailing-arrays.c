// Flexible and old-style one-element trailing arrays are indexed past their declared length.
#include <stddef.h>
struct packet { size_t len; unsigned char body[]; };
struct symbol { size_t len; char text[1]; };

int packet_byte(const struct packet *p, size_t i)
{
    int byte = p->body[i];
    return i >= 4 ? byte : -byte;
}

int symbol_char(const struct symbol *s, size_t i)
{
    int c = s->text[i];
    if (i > 0 && c == '.')
        return '_';
    return c;
}

size_t symbol_span(const struct symbol *s)
{
    size_t i = 0;
    while (s->text[i] != '\0' && i < 32)
        i++;
    return i;
}

// RUN: %expect %s
