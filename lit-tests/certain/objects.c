// Misuse of named objects on every execution that reaches it.
void use(void *p);
static const int limit = 4;

int past_the_end(int i)
{
    int v[4] = {0};
    use(v);
    return i >= 4 ? v[i] : 0; // undefined: buffer-overflow
}

void write_literal(void)
{
    char *s = "fixed";
    s[0] = 'F'; // undefined: const-write
}

void write_const(void) { *(int *)&limit = 5; } // undefined: const-write

int after_scope(void)
{
    int *p;
    {
        int inner = 1;
        p = &inner;
        use(p);
    }
    return *p; // undefined: use-after-scope
}

int never_set(int n)
{
    int total;
    return total + n; // undefined: uninitialized
}

int unrelated_objects(void)
{
    int a = 0, b = 0;
    int *p = &a, *q = &b;
    return p < q; // undefined: unrelated-pointers
}

static int add(int a, int b) { return a + b; }
int wrong_call(void) { return ((int (*)(int))add)(1); } // undefined: bad-call

// RUN: %expect %s
