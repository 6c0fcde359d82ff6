// RUN: %expect %s
struct clause { int size; int literals[2]; };
struct ports { int count; int speeds[8]; };
int grid[4][6];
void use(void *);

int inner_dimension(int r, int c) { int v = grid[r][c]; return c >= 6 ? 0 : v; } // unstable: buffer-overflow
int negative(int r) { int v = grid[r][0]; return r < 0 ? 0 : v; } // unstable: buffer-overflow
int last_member(struct ports *p, int i) { int v = p->speeds[i]; return i < 8 ? v : 0; } // unstable: buffer-overflow
int within_object(long n) { char b[16]; char *e = b + n; use(e); return e > b + 16; } // unstable: pointer-overflow
int distinct(int i) { int a[4], b[4]; use(a); use(b); int *p = a + i; *p = 0; return p == b; } // unstable: buffer-overflow

// One past the end may be formed.
int end_address(int r) { use(&grid[r]); return r == 4; }

// A struct's last array is often allocated longer than it is declared.
int is_binary(struct clause *c, const int *from, unsigned long n)
{
    unsigned long l;
    for (l = 2; l < n; l++)
        c->literals[l] = from[l];
    return l == 2; // pedantic: buffer-overflow
}

int far_bound(struct ports *p, int i) { int v = p->speeds[i]; return i < 100 ? v : 0; } // pedantic: buffer-overflow

// In the IR, padding looks like a last member of bytes.
struct __attribute__((aligned(256))) padded { int size; int items[3]; };
struct named { int ids[4]; char name[16]; };
static long arena[32];
int after_padding(struct padded *p) { return p->items[20]; }
int before_bytes(struct named *n) { return n->ids[5]; } // undefined: buffer-overflow
int laid_over(void) { int i = 9; return ((struct clause *)arena)->literals[i]; }
