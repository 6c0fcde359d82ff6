// What a callee does with an argument on every path is a need of its callers. What it does on some paths is none.
#include "../tools/large.h"
#include <assert.h>
#include <stdlib.h>
struct job { int id, size; struct job *next; };
void step(int);

int reads(struct job *j) { LARGE return j->id; } // cause
int after_reading(struct job *j) { int id = reads(j); return j ? id : 0; } // unstable: null-deref

int first(struct job *j) { LARGE return j->size; } // cause
int second(struct job *j) { LARGE return first(j); }
int after_a_chain(struct job *j) { int size = second(j); return j ? size : 0; } // unstable: null-deref

int in_both_arms(struct job *j, int wide) { LARGE return wide ? j->size : j->id; }
int after_both_arms(struct job *j, int wide) { int v = in_both_arms(j, wide); return j ? v : 0; } // unstable: null-deref
int in_one_arm(struct job *j, int wide) { LARGE return wide ? j->size : 0; }
int after_one_arm(struct job *j, int wide) { int v = in_one_arm(j, wide); return j ? v : 0; }
int null_to_one_arm(int wide) { return in_one_arm(0, wide); }

int tolerates(struct job *j) { LARGE return j ? j->id : -1; }
int after_tolerating(struct job *j) { int id = tolerates(j); return j ? id : 0; }
int replaces(struct job *j) { static struct job usual; LARGE if (!j) j = &usual; return j->id; }
int after_replacing(struct job *j) { int id = replaces(j); return j ? id : 0; }
int in_a_loop(struct job *j, int n) { LARGE while (n--) step(j->id); return 0; }
int after_a_loop(struct job *j, int n) { in_a_loop(j, n); return j ? 1 : 0; }

// A null pointer ends these in a way that is defined.
int asserts(struct job *j) { LARGE assert(j); return j->id; }
int null_to_assertion(struct job *j) { return j ? 0 : asserts(j); }
void require(const void *p) { LARGE if (!p) abort(); }
int requires_first(struct job *j) { LARGE require(j); return j->id; }
int null_to_guard(struct job *j) { return j ? 0 : requires_first(j); }
int may_stop_first(struct job *j) { LARGE step(0); return j->id; }
int null_to_late_use(struct job *j) { return j ? 0 : may_stop_first(j); }
int after_late_use(struct job *j) { int id = may_stop_first(j); return j ? id : 0; } // unstable: null-deref

int null_to_reader(struct job *j) { return j ? 0 : reads(j); } // undefined: null-deref // says: inside 'reads'

int share(int total, int parts) { LARGE return total / parts; }
int among_none(int total) { return share(total, 0); } // undefined: division-by-zero // says: inside 'share'
int among_one(int total) { return share(total, 1); }
int after_sharing(int total, int n) { int each = share(total, n); return n ? each : 0; } // unstable: division-by-zero
unsigned bit(int n) { LARGE return 1u << n; }
unsigned last_bit(void) { return bit(31); }
unsigned past_last_bit(void) { return bit(32); } // undefined: oversized-shift
unsigned bit_or_none(int n) { LARGE return n < 32 ? 1u << n : 0; }
unsigned none(void) { return bit_or_none(32); }

int fourth(const int *numbers) { LARGE return numbers[3]; }
int of_three(void) { int numbers[3] = {0}; return fourth(numbers); } // undefined: buffer-overflow
int of_four(void) { int numbers[4] = {0}; return fourth(numbers); }
int fourth_if(const int *numbers, int n) { LARGE return n > 3 ? numbers[3] : numbers[0]; }
int of_three_counted(void) { int numbers[3] = {0}; return fourth_if(numbers, 3); }
void clears(char *text) { LARGE *text = 0; }
void clears_literal(void) { clears("name"); } // undefined: const-write

// A struct that is passed by value is the callee's own.
struct options { long depth, width, height; };
static const struct options defaults = {1, 2, 3};
long area(struct options o) { LARGE o.depth = 1; return o.depth * o.width; }
long default_area(void) { return area(defaults); }
long forwards_copy(struct options o) { LARGE clears((char *)&o); return o.width; }
long default_width(void) { return forwards_copy(defaults); }

// The linker may choose another body.
__attribute__((weak)) int hook(struct job *j) { LARGE return j->id; }
int after_hook(struct job *j) { int id = hook(j); return j ? id : 0; }

// RUN: %expect %s
