// No single dereference dominates the test, yet every path to it has one.
struct queue { int head, tail; };

int take(struct queue *q, int from_back)
{
    int at;
    if (from_back)
        at = q->tail; // cause
    else
        at = q->head; // cause
    if (!q) // unstable: null-deref
        return -1;
    return at;
}

int take_guarded(struct queue *q, int wanted)
{
    int at = 0;
    if (wanted)
        at = q->head; // cause
    if (wanted && !q) // unstable: null-deref
        return -1;
    return at;
}

// RUN: %expect %s
