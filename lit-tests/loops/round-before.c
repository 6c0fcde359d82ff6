// Tests that compare a value with that of the round before, and the cursors of list macros.
#include <stddef.h>
int digit(void);

int any_sign(int total) { for (int d; (d = digit()) >= 0 && d < 10;) { int old = total; total = total * 10 + d; if (total < old) return -1; } return total; }
int any_digit(void) { int total = 0; for (int d; (d = digit());) { int old = total; total = total * 10 + d; if (total < old) return -1; } return total; }
int wraps(void) { unsigned size = 16; while (digit()) { unsigned old = size; size *= 2; if (size < old) return -1; } return size; }

int doubles(void) { int size = 16; while (digit()) { int old = size; size *= 2; if (size <= old) return -1; } return size; } // unstable: signed-overflow
int keeps_last(void) { int size = 1, last = 1; while (digit()) { size *= 3; if (size < last) return -1; last = size; } return size; } // unstable: signed-overflow
int parses(const char *s) { int total = 0; for (; *s >= '0' && *s <= '9'; s++) { int next = total * 10 + (*s - '0'); if (next < total) return -1; total = next; } return total; } // unstable: signed-overflow

struct link { struct link *next; };
struct item { long key; struct link link; };
#define OWNER(p) ((struct item *)((char *)(p) - offsetof(struct item, link)))
#define EACH(it, head) for (it = OWNER((head)->next); &it->link != (head); it = OWNER(it->link.next))
#define EACH_SAFE(at, after, head) for (at = (head)->next, after = at->next; at != NULL; at = after, after = at->next)
#define EACH_GUARDED(at, after, head) for (at = (head)->next; at != NULL && (after = at->next, 1); at = after)
void discard(struct link *);

int plain_walk(struct link *at) { int n = at->next != 0; for (; at; at = at->next) n++; return n; }
void guarded(struct link *head) { struct link *at, *after; EACH_GUARDED(at, after, head) discard(at); }
long remembers(struct link *head) { struct item *it, *found = 0; EACH(it, head) if (it->key) found = it; return found ? found->key : 0; }
int looks_ahead(struct link *at) { if (!at->next) discard(at); for (; at; at = at->next) if (!at->next->next) return 1; return 0; } // pedantic: null-deref

void followed(struct link *head) { struct link *at, *after; EACH_SAFE(at, after, head) discard(at); } // unstable: null-deref
long searched(struct link *head, long key) { struct item *it; EACH(it, head) if (it->key == key) break; return it ? 1 : 0; } // unstable: null-deref|pointer-overflow
int owner(struct link *l) { struct item *it = OWNER(l); return it ? 1 : 0; } // unstable: pointer-overflow

// RUN: %expect %s
