// An object that a loop or a helper reads as another type than it was written as.
#include <string.h>
struct header { unsigned from, to; };
union view { unsigned whole[2]; unsigned short half[4]; };
typedef unsigned short __attribute__((may_alias)) any_half;
void fill(void *);
static unsigned halves(const unsigned short *p, int n) { unsigned s = 0; while (n--) s += *p++; return s; }
static unsigned any_halves(const any_half *p, int n) { unsigned s = 0; while (n--) s += *p++; return s; }
static unsigned bytes(const unsigned char *p, int n) { unsigned s = 0; while (n--) s += *p++; return s; }
static int bits(const void *p) { return *(const int *)p; }

unsigned as_bytes(unsigned a) { struct header h = {a, a}; return bytes((void *)&h, 8); }
unsigned with_attribute(unsigned a) { struct header h = {a, a}; return any_halves((void *)&h, 4); }
unsigned copied(unsigned a) { struct header h = {a, a}; unsigned short w[4]; memcpy(w, &h, 8); return halves(w, 4); }
unsigned by_union(unsigned a) { union view v; v.whole[0] = v.whole[1] = a; unsigned s = 0; for (int i = 0; i < 4; i++) s += v.half[i]; return s; }
unsigned none_read(unsigned a) { struct header h = {a, a}; return halves((void *)&h, 0); }
unsigned other_member(unsigned a) { struct { unsigned n; unsigned short w[2]; } m = {a, {a, a}}; return halves(m.w, 2); }
unsigned retyped(void *p, unsigned a) { *(unsigned *)p = a; ((unsigned short *)p)[0] = 1; ((unsigned short *)p)[1] = 2; return halves(p, 2); }
unsigned maybe_retyped(void *p, unsigned a) { *(unsigned *)p = a; fill(p); return halves(p, 2); }
int other_sign(unsigned a) { return bits(&a); }

unsigned summed(unsigned a) { struct header h = {a, a}; return halves((void *)&h, 4); } // undefined: strict-aliasing
unsigned indexed(unsigned a) { struct header h = {a, a}; unsigned s = 0; for (int i = 0; i < 4; i++) s += ((unsigned short *)&h)[i]; return s; } // undefined: strict-aliasing
unsigned through_pointer(struct header *h) { h->from = 1; h->to = 2; return halves((void *)h, 4); } // undefined: strict-aliasing
int of_float(float f) { return bits(&f); } // undefined: strict-aliasing

// RUN: %expect %s
