// RUN: %expect %s
int table[8];
int more(void);
void use(int);
#define WAIT(condition) (void)(condition)
static void relax(void) {}

void one_past(void) { for (int i = 0; i <= 8; i++) table[i] = 0; } // unstable: buffer-overflow
void counts_up(void) { for (int i = 1; i > 0; i++) use(i); } // unstable: signed-overflow
int counter(void) { int n = 0; while (more()) if (++n < 0) return -1; return n; } // unstable: signed-overflow
int doubled(int n) { int c = 1; while (c < n) { c *= 2; if (c <= 0) return -1; } return c; } // unstable: signed-overflow
int from_guard(int n) { if (n <= 0) return 0; while (n > 0 && more()) n += n; return n; } // unstable: signed-overflow
void spins(int *busy) { while (*busy) ; } // unstable: infinite-loop
void spins_on_nothing(int *busy) { while (*busy) relax(); } // unstable: infinite-loop

void in_bounds(void) { for (int i = 0; i < 8; i++) table[i] = 0; }
void counts_down(void) { for (int i = 7; i >= 0; i--) table[i] = 0; }
void wraps_legally(void) { for (unsigned i = 1; i > 0; i *= 2) use(i); }
void polls(volatile int *busy) { while (*busy) ; }
void parks(int fault) { if (fault) for (;;) ; }

// Induction proves this without any assumption.
void bounded(void) { for (int i = 0; i < 8; i++) { table[i] = 0; if (i < 0) use(i); } }

// Redundant, but no test for overflow.
int size(int **list) { int n = 0; while (list[n]) n++; n += 2; return n > 1; }

// The loop is idle only in a configuration where the macro does nothing.
void waits(int *busy) { while (*busy) { WAIT(busy); } } // pedantic: infinite-loop

// The second entry makes the cycle irreducible; the first dereference says nothing about later rounds.
int tangled(int *p, int *q, int skip)
{
    int v = *p;
    if (skip)
        goto second;
first:
    if (!p)
        return v;
second:
    p = q;
    if (more())
        goto first;
    return v + 1 < v; // unstable: signed-overflow
}

int parsed(const char *s) { int n = 0; for (; *s >= '0' && *s <= '9'; s++) if ((n = n * 10 + (*s - '0')) < 0) return -1; return n; } // unstable: signed-overflow
int mean(int *v, int n) { int c = 0, s = 0; do s += v[c++]; while (c < n && more()); return c ? s / c : 0; }
int lines(void) { int c = 1; while (more()) c++; return c > 0 ? c : 1; } // pedantic: signed-overflow
void running(void) { int c = 0; while (more()) if (++c > 0) use(c); } // pedantic: signed-overflow
void ends_by_wrapping(void) { for (int i = 1; i > 0 && more(); i++) use(i); } // unstable: signed-overflow
