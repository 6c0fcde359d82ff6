#include <stdlib.h>
void fill(char *);

void twice(void) { char *p = malloc(8); fill(p); free(p); free(p); } // undefined: invalid-free // says: unless its allocation failed
void only_if_failed(void) { char *p = malloc(8); free(p); if (!p) free(p); }
void reset(void) { char *p = malloc(8); free(p); p = NULL; free(p); }
void overrun(void) { char *p = malloc(8); p[8] = 0; fill(p); } // undefined: buffer-overflow
int shrunk(int *old) { int *p = realloc(old, 2 * sizeof *p); return p ? p[2] : 0; } // undefined: buffer-overflow

#define FOUR(i) free(rest[i]); free(rest[i + 1]); free(rest[i + 2]); free(rest[i + 3]);
int long_after(int *head, void **rest) {
    free(head);
    FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16)
    return *head; // undefined: use-after-free
}

// RUN: %expect %s
