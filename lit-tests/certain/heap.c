// Heap misuse on every execution that reaches it.
#include <stdlib.h>
#include <string.h>
struct node { struct node *next; };
void use(void *p);

struct node *pop(struct node *n)
{
    free(n); // cause
    return n->next; // undefined: use-after-free
}

void release_twice(int size)
{
    char *p = malloc(size);
    if (!p)
        return;
    free(p); // cause
    free(p); // undefined: invalid-free|use-after-free
}

void release_local(void)
{
    char local[16];
    char *p = local;
    use(p);
    free(p); // undefined: invalid-free
}

char *too_small(void)
{
    char *p = malloc(4);
    if (p)
        memcpy(p, "abcdefg", 8); // undefined: buffer-overflow
    return p;
}

struct node *pop_fixed(struct node *n)
{
    struct node *next = n->next;
    free(n);
    return next;
}

// RUN: %expect %s
