// A field that is read twice is one value, unless something may have written it in between.
// RUN: %expect %s
#include <string.h>
struct peer { int sent; char *name; struct peer *next; };
struct client { struct peer *peer; int count; char *buffer; int slots[4]; };
struct peer *current;
int total;
void opaque(void);
int inspect(const struct client *) __attribute__((pure));

int other_field(struct client *c) { c->count = c->peer->sent; return c->peer ? 1 : 0; } // unstable: null-deref
int through_sibling(struct peer *p, char *n) { p->next->name = n; return p->next ? 1 : 0; } // unstable: null-deref
int pure_call(struct client *c) { int v = c->peer->sent + inspect(c); return c->peer ? v : 0; } // unstable: null-deref
int global(void) { total = current->sent; return current ? 1 : 0; } // unstable: null-deref
int local(struct peer *p) { struct client c = {p}; total = c.peer->sent; opaque(); return c.peer ? 1 : 0; } // unstable: null-deref
int forwarded(struct client *c, struct peer *p) { c->peer = p; total++; c->peer = p; int v = c->peer->sent; return p ? v : 0; } // unstable: null-deref
int after_branch(struct client *c, int on) { int v = c->peer->sent; if (on) c->count++; return c->peer ? v : 0; } // unstable: null-deref
int after_loop(struct client *c, int n) { int v = c->peer->sent; while (n--) c->count++; return c->peer ? v : 0; } // unstable: null-deref

int through_buffer(struct client *c, int i) { c->buffer[i] = 0; return c->buffer ? 1 : 0; }
int same_member(struct peer *p) { p->next->next = 0; return p->next ? 1 : 0; }
int call_on_a_branch(struct client *c, int on) { int v = c->peer->sent; if (on) opaque(); return c->peer ? v : 0; }
int written_in_loop(struct client *c, int n) { int v = c->peer->sent; while (n--) c->peer = c->peer->next; return c->peer ? v : 0; }
int cleared(struct client *c, void *p) { int v = c->peer->sent; memset(p, 0, 8); return c->peer ? v : 0; }
int other_type(struct client *c, short *s) { int v = c->peer->sent; *s = 0; return c->peer ? v : 0; }
int already_tested(struct client *c) { if (!c->peer) return 0; int v = c->peer->sent; return c->peer ? v : 0; }

// Unions may be punned, and an index is not assumed to reach the neighbouring member.
union word { int whole; short half; };
int punned(union word *w) { w->whole = 0; w->half = 1; return w->whole == 0; }
struct mixed { short halves[4]; int whole; };
int neighbour(struct mixed *m, int i) { m->whole = 0; m->halves[i] = 1; return m->whole == 0; }
int as_float(int *p) { *p = 1; *(float *)p = 0; return *p != 1; } // unstable: strict-aliasing

// In a ring of one node, these writes do change the pointer that they go through.
struct ring { union { struct ring *next; long bits; }; };
int ring_by_union(struct ring *r) { r->next->bits = 0; return r->next ? 1 : 0; }
int ring_by_memset(struct peer *p) { memset(p->next, 0, sizeof *p); return p->next ? 1 : 0; }
