// A checked-subtraction routine subtracts first and then looks at which way the result moved.
#include <cstdint>
struct Balance { std::int64_t cents; };
[[noreturn]] void rangeError();

void applyRefund(Balance &b, std::int64_t charge)
{
    if (charge >= 0)
        return;
    const std::int64_t before = b.cents;
    const std::int64_t after = before - charge; // cause
    if (after < before) // unstable: signed-overflow
        rangeError();
    b.cents = after;
}

void applyRefund_fixed(Balance &b, std::int64_t charge)
{
    if (charge >= 0)
        return;
    if (b.cents > INT64_MAX + charge)
        rangeError();
    b.cents -= charge;
}

// RUN: %expect %s
