// An operation that is undefined in one round of a loop, which every execution that reaches it gets to.
#include <stdio.h>
#include <stdlib.h>
void show(const void *);
int more(void), flag;

// A loop that may end sooner, or an operation that the round may skip, is not one.
void may_break(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++) { if (!more()) break; *p++ = 0; } show(a); }
void may_skip(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++, p++) if (more()) *p = 0; show(a); }
void may_exit(void (*stop)(void)) { short a[1], *p = a; for (int i = 0; i < 9; i++) { if (i) stop(); *p++ = 0; } show(a); }
void may_exit_inside(void) { short a[8], *p = a; for (int i = 0; i < 9; i++) { for (int j = 0; j < 2; j++) if (i == 8) show(0); *p++ = 0; } show(a); }
void may_exit_after(char *p) { if (p) for (int i = 0; i < 3; i++) { free(p); if (flag) show(0); } }
void skips_last(void) { int a[8]; for (int i = 0; i <= 8; i++) if (i < 8) a[i] = 0; show(a); }
void skips_first(int *out) { int a[8]; show(a); for (int i = 0; i < 8; i++) out[i] = i ? a[i - 1] : 0; }
void any_bound(int n) { int a[8]; for (int i = 0; i < n; i++) a[i] = 0; show(a); }
void any_start(int from) { int a[8]; for (int i = from; i < 8; i++) a[i - 1] = 0; show(a); }
void uneven(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++) { *p = 0; if (more()) p++; } show(a); }
void wraps_round(void) { short a[8], *p = a; for (int i = 0; i < 20; i++) { *p++ = 0; if (p == a + 8) p = a; } show(a); }
void strides(void) { int a[9]; for (int i = 0; i < 11; i += 4) a[i] = 0; show(a); }
void triangle(int m) { int a[8]; for (int i = 0; i < 8; i++) for (int j = 0; j < i + m; j++) a[i - 1] = j; show(a); }
void counter_moved(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++) { *p++ = 0; i += more(); } show(a); }
void bound_moved(int *n) { char *p = malloc(*n); if (p) for (int i = 0; i <= *n; i++) { p[i] = 0; *n = 0; } show(p); }
void exact(int n) { int *p = malloc(n * sizeof *p); if (p) for (int i = 0; i < n; i++) p[i] = 0; show(p); }
void filled(void) { char a[12], *p = a; for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) *p++ = 0; show(a); }
void once(char *p) { if (p) for (int i = 0; i < 1; i++) free(p); }
void perhaps_twice(char *p, int n) { if (p) for (int i = 0; i < n; i++) free(p); }
void in_last_only(char *p) { if (p) for (int i = 0; i < 3; i++) if (i == 2) free(p); }
void forgotten(char *p) { if (p) for (int i = 0; i < 3; i++) { free(p); p = 0; } }
void each(char **all) { for (int i = 0; i < 3; i++) if (all[i]) free(all[i]); }

void first(int *out) { int a[8]; show(a); for (int i = 0; i < 8; i++) out[i] = a[i - 1]; } // undefined: buffer-overflow // says: in the first round of the loop
void if_entered(int n) { int a[8]; for (int i = 0; i < n; i++) a[i - 1] = 0; show(a); } // undefined: buffer-overflow
int divides(int x) { int s = 0; for (int i = 0; more(); i++) s += x / i; return s; } // undefined: division-by-zero
void links(int **all) { int *last = 0; for (int i = 0; all[i]; i++) { *last = i; last = all[i]; } } // undefined: null-deref // says: first round

void cursor(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++) *p++ = 0; show(a); } // undefined: buffer-overflow // says: in the last round of the loop
void with_call(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++) *p++ = more(); show(a); } // undefined: buffer-overflow
void with_log(void) { short a[8], *p = a; for (int i = 0; i <= 8; i++) { if (i % 2) puts(""); *p++ = 0; } show(a); } // undefined: buffer-overflow
void second_index(void) { int a[8]; for (int i = 0, j = 0; i < 5; i++, j += 2) a[j] = i; show(a); } // undefined: buffer-overflow // says: last round
void downwards(void) { short a[8], *p = a + 7; for (int i = 9; i; i--) *p-- = 0; show(a); } // undefined: buffer-overflow // says: last round
void tested_after(void) { short a[8], *p = a; int i = 0; do *p++ = 0; while (++i < 9); show(a); } // undefined: buffer-overflow // says: last round
void long_one(void) { char a[4000], *p = a; for (int i = 0; i < 4001; i++) *p++ = 0; show(a); } // undefined: buffer-overflow
void on_heap(int n) { int *p = malloc(n * sizeof *p); if (p) for (int i = 0; i <= n; i++) p[i] = 0; show(p); } // undefined: buffer-overflow // says: last round
void under_flag(int on) { short a[8], *p = a; for (int i = 0; i <= 8; i++, p++) if (on) *p = 0; show(a); } // undefined: buffer-overflow
int counts_down(int x) { int s = 0; for (int i = 5; i >= 0; i--) s ^= x / i; return s; } // unstable: division-by-zero

void outer_first(void) { int a[4][4]; for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) a[i - 1][j] = 0; show(a); } // undefined: buffer-overflow // says: the first round of an outer loop
void both_last(void) { int a[15]; for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) a[4 * i + j] = 0; show(a); } // undefined: buffer-overflow // says: the last round of the loops
void nested_cursor(void) { char a[11], *p = a; for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) *p++ = 0; show(a); } // undefined: buffer-overflow
void after_inner(void) { short a[8], *p = a; for (int i = 0; i < 9; i++) { while (more()) show(0); *p++ = 0; } show(a); } // undefined: buffer-overflow

static void clear(int *to, int n) { for (int i = 0; i < n; i++) to[i] = 0; }
void by_helper(void) { int a[8]; clear(a, 9); show(a); } // undefined: buffer-overflow // says: inside 'clear'
void by_helper_exactly(void) { int a[8]; clear(a, 8); show(a); }

void frees(char *p) { if (p) for (int i = 0; i < 2; i++) free(p); } // undefined: invalid-free // says: in the second round of the loop
void closes(FILE *f) { fputc(0, f); for (int i = 0; i < 3; i++) fclose(f); } // undefined: use-after-free

// RUN: %expect %s
