// Each operation that is always undefined has a twin that only may be.
// RUN: %expect %s
#include <limits.h>
#include <stdlib.h>
#include <string.h>
struct pair { int a, b; };
struct bits { unsigned low : 3, high : 5; };
void use(void *);
static int get(int *p) { return *p; }
static int get_if(int *p, int wanted) { return wanted ? *p : 0; }
static int broken(void) { int *p = 0; return *p; } // undefined: null-deref
static int *dangling(void) { int v = 1; int *p = &v; return p; }

int null_argument(void) { return get(NULL); } // undefined: null-deref
int null_on_a_branch(int wanted) { return get_if(NULL, wanted); }
int reported_in_callee(void) { return broken(); }
int inverted(struct pair *p) { return !p && p->b; } // undefined: null-deref
int length_of_null(char *s) { return s ? 0 : strlen(s); } // undefined: null-argument
int call_null(int (*f)(void)) { return f ? 0 : f(); } // undefined: null-deref
int unreachable(int n) { return n > 0 && n < 0 ? 1 / (n - n) : 0; }

int negative_shift(int n) { return n < 0 ? 1 << n : 0; } // undefined: oversized-shift
int smallest_quotient(int n) { return n == -1 ? INT_MIN / n : 0; } // undefined: signed-overflow
int near_the_limit(int n) { return n >= INT_MAX - 1 ? n + 1 : 0; }
int too_large(void) { double d = 1e10; return d; } // undefined: float-cast

int past_allocation(size_t n) { char *p = malloc(n); return p ? p[n] : 0; } // undefined: buffer-overflow
int last_of_allocation(size_t n) { char *p = calloc(n, 1); return p ? p[n - 1] : 0; }
void long_fill(void) { char b[4]; size_t n = 5; memset(b, 0, n); use(b); } // undefined: buffer-overflow
void exact_fill(void) { char b[4]; memset(b, 0, 4); use(b); }
void shifted_copy(char *p) { memcpy(p + 1, p, 4); } // undefined: memcpy-overlap
void adjacent_copy(char *p) { memcpy(p + 4, p, 4); }
void self_assignment(struct pair *p) { *p = *p; }

void used_and_freed_twice(struct pair *p) { p->a = 0; free(p); free(p); } // undefined: invalid-free
void may_be_null(struct pair *p) { free(p); free(p); }
void middle(void) { char *p = malloc(8); if (p) free(p + 1); } // undefined: invalid-free
int moved(int *p) { int *q = realloc(p, 64); return q ? *p : 0; } // undefined: use-after-realloc
int not_moved(int *p) { int *q = realloc(p, 64); return q ? *q : *p; }
void free_list(void **p) { while (p) { void **next = *p; free(p); p = next; } }
void free_list_late(void **p) { for (; p; p = *p) free(p); } // undefined: use-after-free
int returned_local(void) { return *dangling(); } // undefined: use-after-scope

int unset_member(void) { struct pair p; p.a = 1; return p.a + p.b; } // undefined: uninitialized
int unset_pointer(void) { int *p; return *p; } // undefined: uninitialized
int filled(void) { struct pair p; use(&p); return p.a + p.b; }
int bit_fields(void) { struct bits b; b.low = 1; return b.low + 1; }
int copied(void) { int a, b; b = a; b = 0; return b; }
int set_in_loop(int n) { int last; for (int i = 0; i < n; i++) last = i; return last + 1; }

int same_array(void) { int a[2]; int *p = a, *q = a + 1; return p < q; }
int equality(void) { int a, b; int *p = &a, *q = &b; return p == q; }

int takes_two(int a, int b) { return a + b; }
int wrong_type(void) { int (*f)(double, int) = (int (*)(double, int))takes_two; return f(1, 2); } // undefined: bad-call
int right_type(void) { void *f = takes_two; return ((int (*)(int, int))f)(1, 2); }

int accumulated(int *v) { int s; for (int i = 0; i < 4; i++) if (v[i]) s += v[i]; return s; } // undefined: uninitialized
int set_first(int *v) { int s; for (int i = 0; i < 4; i++) s = i ? s + v[i] : 0; return s; }
void copy_of_freed(char *to, char *from) { free(from); strcpy(to, from); } // undefined: use-after-free
