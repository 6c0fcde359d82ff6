// One stream is freed and the other is written to before the test for both being the same object.
#include <stdlib.h>
struct stream { int fd; int closed; };
struct conn { struct stream *in, *out; };

void conn_release(struct conn *c)
{
    struct stream *in = c->in, *out = c->out;
    free(in); // cause
    out->closed = 1; // cause
    if (out != in) // unstable: use-after-free
        free(out);
    c->in = c->out = NULL;
}

void conn_release_fixed(struct conn *c)
{
    struct stream *in = c->in, *out = c->out;
    out->closed = 1;
    if (out != in)
        free(out);
    free(in);
    c->in = c->out = NULL;
}

// RUN: %expect %s
