// A list walk ends when the address of an embedded link, at a non-zero offset, becomes null.
#include <stddef.h>
#include <stdint.h>
struct link { struct link *next; };
struct job { long id; struct link link; };
#define JOB_OF(l) ((struct job *)((uintptr_t)(l) - offsetof(struct job, link)))
void run_job(long id);

void run_all(struct link *first)
{
    struct job *job = JOB_OF(first);
    for (;;) {
        struct link *at = &job->link; // cause
        if (at == NULL) // unstable: pointer-overflow|null-deref
            break;
        run_job(job->id);
        job = JOB_OF(at->next);
    }
}

void run_all_fixed(struct link *first)
{
    for (struct link *at = first; at != NULL; at = at->next)
        run_job(JOB_OF(at)->id);
}

// RUN: %expect %s
