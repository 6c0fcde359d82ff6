// Values from constant tables, local or global.
void change(int *);
static const int global[] = {4, 2, 0, 1};
static const struct { int width; int (*run)(void); } modes[] = {{8, 0}, {32, 0}};
extern const int elsewhere[];
__attribute__((weak)) const int replaceable[] = {0, 1};
int writable[] = {0, 1};

int other_entry(int x) { return x / global[1]; }
int any_entry(int x, int i) { return x / global[i & 3]; }
int unknown(int x) { return x / elsewhere[0] + x / replaceable[0] + x / writable[0]; }
int overwritten(int x) { int t[] = {4, 0, 1, 1}; t[1] = 3; return x / t[1]; }
int maybe_overwritten(int x, int i) { int t[] = {4, 0, 1, 1}; t[i & 3] = 3; return x / t[1]; }
int handed_on(int x) { int t[] = {4, 0, 1, 1}; change(t); return x / t[1]; }
int stops_before(int x) { for (int i = 0; i < 2; i++) x /= global[i]; return x; }
int steps_over(int x) { for (int i = 1; i < 4; i += 2) x /= global[i]; return x; }
int skips_zero(int x) { for (int i = 0; i < 4; i++) if (global[i]) x /= global[i]; return x; }
int ends_at_zero(int x) { for (int i = 0; global[i]; i++) x /= global[i]; return x; }

int from_global(int x) { int i = 2; return x / global[i]; } // undefined: division-by-zero
int from_local(int x) { int t[] = {4, 0, 1, 1}; return x / t[1]; } // undefined: division-by-zero
int from_the_rest(int x) { int t[64] = {4}; return x / t[9]; } // undefined: division-by-zero
unsigned from_member(void) { int i = 1; return 1u << modes[i].width; } // undefined: oversized-shift
int null_entry(void) { int i = 0; return modes[i].run(); } // undefined: null-deref
int each_global(int x) { for (int i = 0; i < 4; i++) x /= global[i]; return x; } // undefined: division-by-zero // says: in round 3 of the loop
unsigned each_local(void) { int t[] = {8, 16, 32}; unsigned s = 0; for (int i = 0; i < 3; i++) s |= 1u << t[i]; return s; } // undefined: oversized-shift // says: last round

// RUN: %expect %s
