// What the optimiser does to loops. No proof may depend on a bound on the rounds.
// RUN: %python %S/../tools/optimised.py %s -fno-vectorize -fno-slp-vectorize
struct link { struct link *next; int weight; };
struct meter { int limit; long total; short *readings; };
int grid[8][64];
int poll(void);
void report(int);

int rotated(struct link *link) { int heavy = 0; while (link) heavy |= link->weight > 9, link = link->next; return heavy; } // equivalent
void with_calls(void) { for (int event; (event = poll()) >= 0;) if (event & 1) report(event); } // equivalent
int early_exit(const char *text, int size) { for (int i = 0; i < size; i++) if (text[i] == ':') return i; return -1; } // proved
unsigned unrolled(const unsigned *words, int count) { unsigned mixed = 1; for (int i = 0; i < count; i++) mixed = mixed * 31 + words[i]; return mixed; } // proved
void strided(int *to, int from, int count) { for (int i = 0; i < count; i++) to[from + 2 * i] = i; } // relies: signed-overflow
void nested(int rows, int columns) { for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++) grid[r][c] += r; } // proved
void promoted(struct meter *meter) { for (int i = 0; i < meter->limit; i++) meter->total += meter->readings[i]; } // proved
void unswitched(int *to, int count, int doubles) { for (int i = 0; i < count; i++) to[i] = doubles ? 2 * to[i] : poll(); } // proved
void filled(short *to, int count) { for (int i = 0; i < count; i++) to[i] = -1; } // proved
void filled_downward(void) { for (int c = 63; c >= 0; c--) grid[2][c] = 0; } // proved
void copied(int *restrict to, const int *restrict from, int count) { for (int i = 0; i < count; i++) to[i] = from[i]; } // proved
unsigned formula(unsigned bits) { unsigned bytes = 0; while (bits >= 8) bits -= 8, bytes++; return bytes; } // equivalent
unsigned straightened(unsigned x) { for (int i = 0; i < 5; i++) x = x << 3 ^ x >> i; return x; } // equivalent
const char *past_end(const char *text) { while (*text++) {} return text; } // proved
void removed(unsigned x) { while (x != 1) x = x * x + 3; } // relies: infinite-loop

// unknown: several entries
void tangled(int n) { if (n & 1) goto odd; while (n > 0) { report(0); n--; odd: report(1); n--; } }
