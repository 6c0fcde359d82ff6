#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void show(const char *);

void freed(char *name) { free(name); printf("%d %s\n", 1, name); } // undefined: use-after-free
void only_the_address(char *name) { free(name); printf("%p\n", name); }
void none_of_it(char *name, int n) { free(name); printf("%.0s%.*s\n", name, n, name); }
void not_constant(char *name, const char *format) { free(name); printf(format, name); }
void after_a_width(char *name) { free(name); printf("%*d %p %s\n", 1, 2, name, "s"); }

void itself(char *label) { sprintf(label, "%s!", label); } // undefined: memcpy-overlap
void at_its_end(char *label) { sprintf(label + strlen(label), "%s", "!"); }
int only_measured(char *label) { return snprintf(label, 0, "%s!", label); }

void too_long(int n) { char text[4]; sprintf(text, "%04d", n); show(text); } // undefined: buffer-overflow
void may_fit(int n) { char text[4]; sprintf(text, "n=%d", n); show(text); }
void cut(int n) { char text[4]; snprintf(text, sizeof text, "%04d", n); show(text); }
void large_limit(void) { char text[4]; snprintf(text, 100, "%c", 'a'); show(text); }
int counted(void) { int n; printf("abc%n", &n); return n + 1; }

int late(FILE *out) { fprintf(out, "%d", 1); return out ? 0 : -1; } // unstable: null-argument
int flushes_all(FILE *out) { fflush(out); return out ? 0 : -1; }
int logged(const int *p) {
    if (!p) // unstable: null-deref
        fprintf(stderr, "no value\n");
    return *p;
}

void closed_twice(FILE *f) { fclose(f); fclose(f); } // undefined: use-after-free
int read_after_closing(FILE *f) { fclose(f); return fgetc(f); } // undefined: use-after-free
int reopened(FILE *f) { fclose(f); f = fopen("a", "r"); return f ? fgetc(f) : 0; }
void closes_standard_output(void) { fclose(stdout); }

// RUN: %expect %s
// RUN: sed '1i// flags: -D_FORTIFY_SOURCE=2' %s > %t.c && %expect %t.c
