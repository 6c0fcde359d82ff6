// Callers guarantee a match, so the paths that would be undefined are never taken.
struct entry { int key, value; struct entry *next; };

int value_of(const struct entry *e, int key)
{
    for (; e; e = e->next)
        if (e->key == key)
            break;
    return e->value;
}

int width_of(int kind)
{
    int width;
    switch (kind) {
    case 0: width = 8; break;
    case 1: width = 16; break;
    }
    return width / 8;
}

void crash_on_purpose(void) { *(volatile int *)0 = 0; }

// RUN: %expect %s
