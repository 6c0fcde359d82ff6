// A check counts as written here only if the text holds it.
// RUN: %expect %s
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
#define likely(x) __builtin_expect(!!(x), 1)
#define WARN_ON(c) ({ int warned = !!(c); if (warned) warn(); warned; })
#define DROP_IF(p, c) do { if (p) release(p); if (c) return 0; } while (0)
#define IS_NULL(p) ((p) == NULL)
#define HAS_DEVICE (d != NULL)
#define IS_VALID(p) ((p) != NULL && (p)->id != 0)
#define LATE_GUARD(p) ((p)->id + ((p) ? 1 : 0))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define BLOCK(statements) do { statements } while (0)
#define ASSUME(c) __builtin_assume(c)
struct item { int id; };
struct device { int id; struct item item; struct device *next; };
void warn(void);
void release(void *);

int nested(struct device *d) { int id = d->id; if (WARN_ON(d == NULL)) return 0; return id; } // unstable: null-deref
int operand_of_and(struct device *d, int on) { int id = d->id; return likely(on && d) ? id : 0; } // unstable: null-deref
int statement(struct device *d) { int id = d->id; BLOCK(if (!d) return 0;); return id; } // unstable: null-deref
int wrong_by_itself(struct device *d) { return LATE_GUARD(d); } // unstable: null-deref
int wrong_on_a_member(struct device *d) { return LATE_GUARD(d->next); } // unstable: null-deref

int on_a_later_line(struct device *d, struct device *other)
{
    int id = d->id;
    DROP_IF(other,
            !d); // unstable: null-deref
    return id;
}

int body_test(struct device *d) { int id = d->id; return IS_NULL(d) ? 0 : id; } // pedantic: null-deref
int object_like(struct device *d) { int id = d->id; return HAS_DEVICE ? id : 0; } // pedantic: null-deref
int other_argument(struct device *d, int *p) { int id = d->id; DROP_IF(d, !p); return id; } // pedantic: null-deref
int other_shape(struct device *d) { int id = d->id; DROP_IF(d, !d->next); return id; } // pedantic: null-deref
int restated(struct device *d) { int id = d->id; assert(d != NULL && "set"); return id; } // pedantic: null-deref

// The cause is in the argument, and the check is in the body.
int member_address(struct device *d) { return IS_VALID(&d->item); } // pedantic: pointer-overflow
int sum_in_argument(int a) { return LARGER(a + 1, a); } // pedantic: signed-overflow

// An assumption is an assertion that the programmer has chosen not to check.
int assumed_before(struct device *d) { ASSUME(d != NULL); return d->id; }
int assumed_after(struct device *d) { int id = d->id; ASSUME(d != NULL); return id; }

// A hidden check does not hide a written one.
int after_macro(struct device *d)
{
    int id = d->id + IS_NULL(d);
    return d ? id : 0; // unstable: null-deref
}

// Clang puts these tests at the keyword or the operator.
#define WHILE_SET(p) while (p) warn()
int loop_condition(struct device *d) { int id = d->id; while (d) d = 0; return id; }
void in_while(struct device *d, int *n) { *n = d->id; while (d) warn(); } // unstable: null-deref
void in_for(struct device *d, int *n) { for (*n = d->id; d;) warn(); } // unstable: null-deref
void in_do(struct device *d, int *n) { do { *n = d->id; } while (d); } // unstable: null-deref
int last_operand(struct device *d) { return d->id && d; } // unstable: null-deref
void in_macro_loop(struct device *d, int *n) { *n = d->id; WHILE_SET(d); } // pedantic: null-deref

int before_its_definition(struct device *later) { int id = later->id; return later ? id : 0; } // unstable: null-deref
#define later (d != NULL)
int after_its_definition(struct device *d) { int id = d->id; return later ? id : 0; } // pedantic: null-deref
