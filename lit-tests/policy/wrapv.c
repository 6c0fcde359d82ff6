// These flags define overflow, and leave the bounds of arrays as they are.
// RUN: %expect %s
// flags: -fwrapv -fno-strict-overflow
#define CHECK_DEPTH() do { if (depth < 0) fail(); } while (0)
int frames[5], depth;
void fail(void);

int wraps(char *p, unsigned n) { return p + n < p; }
int *written(void) { int *top = &frames[depth]; if (depth < 0) fail(); return top; } // unstable: buffer-overflow
int *in_a_macro(void) { int *top = &frames[depth]; CHECK_DEPTH(); return top; } // pedantic: buffer-overflow
