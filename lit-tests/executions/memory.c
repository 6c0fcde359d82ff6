// A real execution reads what memory really holds.
// RUN: %expect %s
#include <stdlib.h>
#include <string.h>
struct kind { const char *name; int on_heap; };
static const struct kind kinds[] = {{"stack", 0}, {"static", 0}, {"heap", 1}};
static const int steps[] = {1, 2, 4, 8};
static const int limits[] = {1, 2147483647};
static int verbose;
int buffer[4];
void opaque(void), fill(int *);

void entry(void) { if (kinds[1].on_heap) free(buffer); }
void some_entries(int i) { if (kinds[i & 1].on_heap) free(buffer); }
void any_entry(unsigned i) { if (kinds[i % 3].on_heap) free(buffer); } // undefined: invalid-free
void two_tables_deep(void) { if (kinds[0].name[0] != 's') free(buffer); }
void never_written(void) { if (verbose) free(buffer); }
int small_entry(int i) { int n = steps[i & 3]; return n + 1 < n; }
int large_entry(int i) { int n = limits[i & 1]; return n + 1 < n; } // unstable: signed-overflow
int local_table(int i) { int t[] = {3, 4, 5, 6}, n = t[i & 3]; return n + 1 < n; }

void cleared(void) { struct kind k; memset(&k, 0, sizeof k); if (k.on_heap) free(buffer); }
void copied(void) { struct kind k = kinds[0], l = k; if (l.on_heap) free(buffer); }
void from_calloc(void) { int *p = calloc(2, sizeof *p); if (p && p[1]) free(buffer); }
void one_byte(void) { union { int i; char c[4]; } u = {0x01010101}; if (u.c[2] != 1) free(buffer); }
void not_handed_on_yet(void) { int v = 0; opaque(); if (v) free(buffer); fill(&v); }
void handed_on(void) { int v = 0; fill(&v); if (v) free(buffer); } // undefined: invalid-free
void same_value_either_way(int *p, int *q) { *p = 0; *q = 0; if (*p) free(buffer); }
void only_if_they_alias(int *p, int *q) { *p = 0; *q = 1; if (*p) free(buffer); } // undefined: invalid-free
void one_place(int *p, int *q) { if (p == q && *p != *q) free(buffer); }
void aligned(void) { long v; if ((size_t)&v & 1) free(buffer); }

int options;
int main(void) { if (options) free(buffer); opaque(); return 0; }

extern const int limit;
struct point { float x, y; };
struct span { const char *start; long length; };
static struct span whole(const char *text, long length) { return (struct span){text, length}; }

void restricted(int *restrict p, int *restrict q) { *p = 0; *q = 1; if (*p) free(buffer); }
void own_atomic(void) { _Atomic int n = 0; if (n) free(buffer); }
void constant_elsewhere(void) { if (limit) return; opaque(); if (limit) free(buffer); }
void two_variables(void) { int a, b; fill(&a); fill(&b); if ((size_t)&a == (size_t)&b) free(buffer); }
void moved(void) { int *p = calloc(1, 4); if (p && (p = realloc(p, 8)) && *p) free(buffer); }
void known_text(void) { char text[8] = "abc"; if (strcmp(text, "abc") || strlen(text) != 3) free(buffer); }
int short_text(const char *text) { int n = strnlen(text, 16); return n + 1 < n; }
int any_text(const char *text) { int n = strlen(text); return n + 1 < n; } // unstable: signed-overflow
void in_a_vector(struct point p) { if (p.x < 0) free(buffer); } // undefined: invalid-free
void in_a_pair(long n) { if (whole("", n).length == 3) free(buffer); } // undefined: invalid-free
void not_in_a_pair(void) { if (whole("", 2).length == 3) free(buffer); }
int both_fail(void) { int *a = malloc(4), *b = malloc(4); *a = *b = 0; return !a && !b; } // unstable: null-deref
