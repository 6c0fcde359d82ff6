// A name is the C library's only where builtins are on and the prototype matches.
// flags: -fno-builtin-strlen
// RUN: %expect %s
unsigned long strlen(const char *);
int atoi(const char *);
void free(void *pool, void *block);
long fileno(int *a, int *b);
static char pool[64];
__attribute__((weak)) void hook() {}

int turned_off(char *s) { int n = strlen(s); return s ? n : 0; }
int still_on(char *s) { int n = atoi(s); return s ? n : 0; } // unstable: null-argument
__attribute__((no_builtin)) int off_here(char *s) { int n = atoi(s); return s ? n : 0; }
void other_parameters(void *block) { free(pool, block); free(pool, block); }
long more_parameters(void) { return fileno(0, 0); }
void replaceable(void) { hook(1, 2); }
