// A check that changes nothing was emptied by a macro, or by the configuration.
// RUN: %expect %s
void fail(void);
#define NEVER(c) do { if (!(c) && 0) fail(); } while (0)
#define DISCARD(c) ((void)(c))
#define EMPTY(c) do { if (!(c)) {} } while (0)
#define KEPT(c) do { int unused = (c); (void)unused; } while (0)
#define COUNT(c) (count += (c))
int table[4], count;

int never(unsigned i) { NEVER(i < 4); return table[i]; }
int discarded(unsigned i) { DISCARD(i < 4 && i != 2); return table[i]; }
int emptied(int *p) { EMPTY(p != 0); return *p; }
int kept(int *p) { int v = *p; KEPT(p != 0); return v; }
int counted(int *p) { int v = *p; COUNT(p != 0); return v; } // unstable: null-deref
int written(unsigned i) { if (i >= 4) count++; return table[i]; } // unstable: buffer-overflow

// One macro hands another the address of a member.
struct link { struct link *next; };
struct item { struct link first; int id; struct link links[2]; };
#define UNLINK(l) do { if (l) (l)->next = 0; } while (0)
#define DROP_FIRST(i) do { (i)->id = 0; UNLINK(&(i)->first); } while (0)
#define DROP_LAST(i) UNLINK(&(i)->links[1])
void drop_first(struct item *i) { DROP_FIRST(i); }
void drop_last(struct item *i) { DROP_LAST(i); }
