// Each assumption is named where the optimiser uses it, with its line, and not in the twin that does without.
// RUN: %python %S/../tools/optimised.py %s
#include <stdlib.h>
struct entry { long size; short flags, mode; };
int level, history[16];
void report(int);

int above(int base, int a) // relies: signed-overflow
{
    report(a + 1);
    return base + 8 > base; // cause
}
int above_unsigned(unsigned base) { return base + 8 > base; } // equivalent

long resize(long *size, short *flags) { *size = 4; *flags = 1; return *size; } // relies: strict-aliasing
long resize_bytes(long *size, char *flags) { *size = 4; *flags = 1; return *size; } // equivalent

int record(int at) { level = 3; history[at] = 5; return level; } // relies: buffer-overflow
int record_masked(int at) { level = 3; history[at & 15] = 5; return level; } // equivalent

long size_of(struct entry *entry) // relies: null-deref
{
    long size = entry->size; // cause
    return entry ? size : 0;
}
long size_or_zero(struct entry *entry) { return entry ? entry->size : 0; } // equivalent

int has_bit(unsigned count) { return (1u << count) != 0; } // relies: oversized-shift
int has_masked_bit(unsigned count) { return (1u << (count & 31)) != 0; } // equivalent

unsigned whole(unsigned count) { return count / count; } // relies: division-by-zero
unsigned tenth(unsigned count) { return count / 10 * 10 + count % 10; } // equivalent

int apart(int *restrict a, int *restrict b) { *a = 1; *b = 2; return *a; } // relies: restrict

void discard(struct entry *entry) { entry->mode = 1; free(entry); } // relies: buffer-overflow,use-after-free
void reset(struct entry *entry) { entry->flags = 0; entry->mode = 0; entry->size = 0; } // equivalent
