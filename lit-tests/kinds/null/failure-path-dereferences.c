// The failure branch of a test runs straight into a use of the pointer that was found null.
#include <stdlib.h>
struct cert { char *name; int uses; };
int cert_load(struct cert *c);

int cert_check(void)
{
    int rc = -1;
    struct cert *c = calloc(1, sizeof *c);
    if (c == NULL) // unstable: null-deref
        goto cleanup;
    rc = cert_load(c);
cleanup:
    free(c->name); // cause
    free(c);
    return rc;
}

int cert_check_fixed(void)
{
    struct cert *c = calloc(1, sizeof *c);
    if (c == NULL)
        return -1;
    int rc = cert_load(c);
    free(c->name);
    free(c);
    return rc;
}

// RUN: %expect %s
