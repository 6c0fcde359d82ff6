// Everyday signed arithmetic. A compiler may rewrite these comparisons, but none tests for overflow.
void visit(int i);

void each(int n)
{
    for (int i = 0; i < n + 1; i++)
        visit(i);
}

int fits(int used, int extra, int room) { return used + extra <= room; }
int same_side(int base, int a, int b) { return base + a < base + b; }
int ends_after(const char *at, long n, const char *end) { return at + n > end; }

int count_positive(const int *v, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        if (v[i] > 0)
            count++;
    return count > 0 ? count : -1;
}

int index_of(const int *v, int n, int key)
{
    int found = -1;
    for (int i = 0; i < n; i++)
        if (v[i] == key)
            found = i;
    return found < 0 ? 0 : found;
}

int is_empty(const char *p, long n)
{
    const char *end = p + n;
    return p >= end;
}

int grows(int x, int n) { return x < x + n; }

void paranoid_loop(int n)
{
    for (int i = 0; i < n; i++)
        if (i >= 0)
            visit(i);
}

// RUN: %expect %s
