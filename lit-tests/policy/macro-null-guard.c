// General-purpose macros test a pointer for null although this caller has already used it.
#include <stdlib.h>
struct image { int width; char *name; };
#define NAME_OF(img) ((img) ? (img)->name : "(none)")
#define DISCARD(p) do { if (p) { free(p); (p) = NULL; } } while (0)
void trace(const char *name, int width);

void image_close(struct image *img)
{
    int width = img->width;
    trace(NAME_OF(img), width);
    DISCARD(img->name);
    DISCARD(img);
}

// RUN: %expect %s
