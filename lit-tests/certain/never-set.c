#include <stdlib.h>
#include <string.h>
struct handle { int id, users; unsigned is_open : 1, is_busy : 1; };
void fill(void *), take(int), other(void);

int fresh(void) { struct handle *h = malloc(sizeof *h); return h ? ++h->users : 0; } // undefined: uninitialized
int zeroed(void) { struct handle *h = calloc(1, sizeof *h); return h ? ++h->users : 0; }
int filled(void) { struct handle *h = malloc(sizeof *h); fill(h); return h ? ++h->users : 0; }
int cleared(void) { struct handle *h = malloc(sizeof *h); return h ? memset(h, 0, sizeof *h), ++h->users : 0; }
int grown(struct handle *old) { struct handle *h = realloc(old, sizeof *h); return h ? ++h->users : 0; }
void *one_bit(void) { struct handle *h = malloc(sizeof *h); if (h) h->is_open = 1; return h; }
int published(struct handle **slot) { struct handle *h = *slot = malloc(sizeof *h); other(); return h ? ++h->users : 0; }
int in_a_loop(int n) { int *p = malloc(16); for (int i = 0; p && i < 4; i++) p[i] = n; return p ? p[2] + 1 : 0; }
int round_before(void) { int *p = malloc(16), r = 0; for (int i = 0; p && i < 4; i++) { if (i) r += p[0]; p[0] = i; } return r; }

// A byte may be filled a few bits at a time.
void *nibbles(int low, int high)
{
    unsigned char *p = malloc(3);
    if (p) {
        p[0] = (p[0] & 0xf0) | low;
        p[0] = high << 4 | (0x0f & p[0]);
        p[1] |= 0xff;
        p[2] &= 0;
    }
    return p;
}
int tests_bit(void) { unsigned char *p = malloc(1); return p ? *p & 1 : 0; } // undefined: uninitialized

void passed(void) { int n; take(n); } // undefined: uninitialized
int returned(void) { int n; return n; } // undefined: uninitialized
int sometimes(int c) { int n; if (c) n = 1; return n; } // unstable: uninitialized
int when_set(int c) { int n; if (c) n = 1; other(); return c ? n : 0; }
// In C, only a use of the result would be undefined.
int falls_off(int c) { take(c); }

static struct handle *current, *attached, *lent, *volatile watched;
static int workers, preset = 4;
__attribute__((used)) static int patched;
int users(void) { return current->users; } // undefined: null-deref
int load(int jobs) { return jobs / workers; } // undefined: division-by-zero
int users_if_any(void) { return current ? current->users : 0; }
void attach(struct handle *h) { attached = h; fill(&lent); }
int set_elsewhere(int jobs) { return attached->users + lent->users + watched->users + jobs / preset + jobs / patched; }

// RUN: %expect %s
