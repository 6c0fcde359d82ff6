// RUN: %expect %s
#include <stdlib.h>
#include <string.h>
struct node { int key; struct node *next; };
extern const unsigned char squares[256];
int count;
void report(void);

int tested_then_used(struct node *n) { if (n) count++; return n->key; } // unstable: null-deref
int either(struct node *a, struct node *b) { if (!a || b) count++; return a->key; } // unstable: null-deref
int zero_divisor(int a, int b) { if (b == 0) count++; return a / b; } // unstable: division-by-zero

int set_to_null(struct node *n, int absent)
{
    if (absent) // unstable: null-deref
        n = NULL;
    return n->key; // cause
}

int freed_early(struct node *n, int last)
{
    if (last) // unstable: use-after-free
        free(n); // cause
    return n->key;
}

// The call may not return, and the loop may not end.
int reported(struct node *n) { if (!n) report(); return n->key; }
int retried(struct node *volatile *slot) { struct node *n; while (!(n = *slot)) {} return n->key; }
int stated(struct node *n) { if (!n) __builtin_unreachable(); return n->key; }
int correlated(struct node *n, int use) { if (!use) n = NULL; return use ? n->key : 0; }

// Nothing was written for the doomed outcome: callers avoid it.
int chain(int kind) { int w; if (kind == 0) w = 8; else if (kind == 1) w = 16; return w / 8; } // pedantic: uninitialized
int search(struct node *n, int key) { while (n && n->key != key) n = n->next; return n->key; }

// The arm of a conditional expression is no statement, and the index is not the tested value.
int root(int x, int shift)
{
    static const unsigned char table[4] = {0, 1, 1, 2};
    if (x >= 1 << 20)
        return 1024;
    int e = x & 0xff000000 ? 24 : shift; // pedantic: buffer-overflow
    return table[x >> (e & 31)];
}
