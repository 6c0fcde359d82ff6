// The handler between a check and the later use exits, though it is not declared noreturn.
#include <stdio.h>
#include <stdlib.h>
struct config { int workers; };
void fatal(const char *why);

static void die(const char *why)
{
    fputs(why, stderr);
    exit(2);
}

int worker_count(const struct config *c)
{
    if (c == NULL)
        fatal("no configuration");
    return c->workers;
}

unsigned share(unsigned jobs, unsigned workers)
{
    if (workers == 0)
        fatal("no workers");
    return jobs / workers;
}

int required_workers(const struct config *c)
{
    if (!c)
        die("no configuration\n");
    return c->workers;
}

// RUN: %expect %s
