// A sanitizer's own tests are never reported, and the programmer's still are.
// RUN: %expect %s
// flags: -fsanitize=undefined -fno-sanitize-link-runtime
int quiet(int *p, int d) { return *p / d + p[1] / d; }
int written(int *p) { int v = *p; return p ? v : 0; } // unstable: null-deref
