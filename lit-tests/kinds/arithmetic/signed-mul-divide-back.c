// A signed product is checked by dividing it back by one of the factors.
#include <stdint.h>
struct money { int64_t units; int digits; };
int64_t scale_slowly(int64_t a, int64_t b, int digits);

int64_t money_scale(const struct money *m, int64_t factor)
{
    int64_t units = m->units;
    if (units == 0 || factor <= 0)
        return 0;
    int64_t product = units * factor; // cause
    if (product / factor != units) // unstable: signed-overflow
        return scale_slowly(units, factor, m->digits);
    return product / 100;
}

int64_t money_scale_fixed(const struct money *m, int64_t factor)
{
    int64_t units = m->units;
    if (units == 0 || factor <= 0)
        return 0;
    if (units > INT64_MAX / factor || units < INT64_MIN / factor)
        return scale_slowly(units, factor, m->digits);
    return units * factor / 100;
}

// RUN: %expect %s
