// A member function treats a null this as the empty list.
struct Cell {
    int value;
    Cell *rest;
    int total() const;
    static int total_fixed(const Cell *cell);
};

int Cell::total() const // cause
{
    const Cell *cell = this;
    if (cell == nullptr) // unstable: null-deref
        return -1;
    unsigned sum = 0;
    do {
        sum += cell->value;
        cell = cell->rest;
    } while (cell);
    return sum & 0xffff;
}

int Cell::total_fixed(const Cell *cell)
{
    if (cell == nullptr)
        return -1;
    unsigned sum = 0;
    do {
        sum += cell->value;
        cell = cell->rest;
    } while (cell);
    return sum & 0xffff;
}

// RUN: %expect %s
