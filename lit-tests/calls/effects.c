// What a callee writes, frees, keeps and gives, and whether it returns.
#include "../tools/large.h"
#include <stdio.h>
#include <stdlib.h>
struct item { int id; };
struct list { struct item *head; long uses; };
void unknown(void);

void counts(struct list *l) { LARGE l->uses++; }
int survives(struct list *l) { int id = l->head->id; counts(l); return l->head ? id : 0; } // unstable: null-deref
void empties(struct list *l) { LARGE l->head = 0; }
int overwritten(struct list *l) { int id = l->head->id; empties(l); return l->head ? id : 0; }
int through_an_alias(struct list *l, struct list *m) { int id = l->head->id; empties(m); return l->head ? id : 0; }
void calls_out(void) { LARGE unknown(); }
int unknown_writes(struct list *l) { int id = l->head->id; calls_out(); return l->head ? id : 0; }
struct list shared;
void empties_shared(void) { LARGE shared.head = 0; }
int may_be_shared(struct list *l) { int id = l->head->id; empties_shared(); return l->head ? id : 0; }

void note(const char *text) { LARGE fprintf(stderr, "note: %s\n", text); }
int goes_on(struct item *i) {
    if (!i) // unstable: null-deref
        note("no item");
    return i->id;
}

void fail(const char *text) { LARGE fputs(text, stderr); exit(1); }
int ends(struct item *i) { if (!i) fail("no item"); return i->id; }
int strict;
void complain(void) { LARGE if (strict) exit(1); }
int may_end(struct item *i) { if (!i) complain(); return i->id; }
void wait_for(volatile int *flag) { LARGE while (!*flag) {} }
int may_wait(struct item *i, int *flag) { if (!i) wait_for(flag); return i->id; }

void drop(struct item *i) { LARGE free(i); } // cause
int after_drop(struct item *i) { drop(i); return i->id; } // undefined: use-after-free

void release(struct item *i) { LARGE if (--i->id == 0) free(i); }
int after_release(struct item *i) { release(i); return i->id; }
int reads(struct item *i) { LARGE return i->id; }
int freed_and_read(struct item *i) { free(i); return reads(i); } // undefined: use-after-free // says: inside 'reads'
int compares(struct item *i) { LARGE return i == shared.head; }
int freed_and_compared(struct item *i) { free(i); return compares(i); }

void *take(size_t size) { LARGE void *block = malloc(size); if (!block) abort(); return block; }
int past_the_end(void) { int *p = take(2 * sizeof *p); return p[2] = 1; } // undefined: buffer-overflow
int at_the_end(void) { int *p = take(2 * sizeof *p); return p[1] = 1; }
void *take_more(size_t size) { LARGE return malloc(size + 16); }
int in_the_spare_room(void) { int *p = take_more(2 * sizeof *p); return p ? p[2] = 1 : 0; }
void *take_with_header(size_t size) { LARGE long *block = malloc(size + 8); return block ? block + 1 : 0; }
void gives_back(void) { long *p = take_with_header(8); if (p) free(p - 1); }
struct item *make(void) { LARGE struct item *i = take(sizeof *i); i->id = 1; return i; }
int made(void) { return make()->id + 1; }
int taken(void) { struct item *i = take(sizeof *i); return i->id + 1; } // undefined: uninitialized

void sets(int *out) { LARGE *out = 1; }
int set_by_callee(void) { int n; sets(&n); return n + 1; }
int *kept;
void keeps(int *out) { LARGE kept = out; }
void sets_kept(void) { LARGE *kept = 1; }
int set_later(void) { int n; keeps(&n); sets_kept(); return n + 1; }
int *same(int *p) { LARGE return p; }
int set_through_result(void) { int n; *same(&n) = 1; return n + 1; }
void ignores(int *out) { LARGE }
int never_set(void) { int n; ignores(&n); return n + 1; } // undefined: uninitialized

// RUN: %expect %s
