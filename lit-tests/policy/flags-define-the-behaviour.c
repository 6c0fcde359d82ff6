// With these flags the compiler keeps all three checks, so none is unstable.
// flags: -fwrapv -fno-strict-overflow -fno-delete-null-pointer-checks
int sum_wraps(int x) { return x + 100 < x; }

int null_after_use(int *p)
{
    int v = *p;
    return p ? v : -1;
}

int positive_sum_wraps(int x, int y) { return x > 0 && y > 0 && x + y < 0; }

// RUN: %expect %s
