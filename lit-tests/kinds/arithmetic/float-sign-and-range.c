// A float's sign and range go through its conversion, and a clamp may lead into one that overflows.
#include <limits.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define CLAMP(x) do { if (x > INT_MAX) x = INT_MAX; if (x < INT_MIN) x = INT_MIN; } while (0)

int any_sign(double d) { int n = d; return n < 0; }
int fraction(double d) { int n = d; return d > 0 && n <= 0; }
int negative_fraction(double d) { int n = d; return d < 0 && n >= 0; }
int in_range(double d) { if (!(d >= 0 && d < 100)) return 0; int n = d; return n < 0; }
int narrowed(double d) { short n = (int)d; return d >= 1 && n < 0; }
int exact_limit(double d) { CLAMP(d); return d; }
int lower_limit(float f) { return MIN(f, 32767); }
long wider(float f) { CLAMP(f); return f; }

int sign_lost(double d) { int n = d; return d >= 0 && n < 0; } // unstable: float-cast // says: 'n < 0' is always false
int sign_lost_first(double d) { int n = d; return n < 0 && d > 0; } // unstable: float-cast
int range_lost(float f) { unsigned n = f; return f > 1000 && n < 1000; } // unstable: float-cast

int clamps(float f) { if (f > INT_MAX) f = INT_MAX; return f; } // unstable: float-cast
int chooses(float f) { return f > INT_MAX ? INT_MAX : f; } // unstable: float-cast
int by_macro(float f) { CLAMP(f); return f; } // unstable: float-cast
long by_minimum(double d) { return MIN(d, LONG_MAX); } // unstable: float-cast

// RUN: %expect %s
