// The programmer states on purpose that some cases cannot happen.
enum op { OP_AND, OP_OR, OP_XOR };
#define ASSUME(c) do { if (!(c)) __builtin_unreachable(); } while (0)

unsigned apply(enum op op, unsigned a, unsigned b)
{
    switch (op) {
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    default: __builtin_unreachable();
    }
}

unsigned lane(unsigned word, unsigned index)
{
    ASSUME(index < 4);
    return (word >> (index * 8)) & 0xff;
}

int sign_name(int v)
{
    if (v > 0)
        return '+';
    if (v < 0)
        return '-';
    __builtin_unreachable();
}

// RUN: %expect %s
