// Generic checks are constant in some instantiations and needed in others.
#include <cstdint>
#include <limits>
#include <type_traits>

template <class T> bool addWouldOverflow(T a, T b)
{
    if (std::is_unsigned<T>::value)
        return static_cast<T>(a + b) < a;
    return b > 0 ? a > std::numeric_limits<T>::max() - b : a < std::numeric_limits<T>::min() - b;
}
template bool addWouldOverflow<std::uint8_t>(std::uint8_t, std::uint8_t);
template bool addWouldOverflow<unsigned>(unsigned, unsigned);
template bool addWouldOverflow<int>(int, int);
template bool addWouldOverflow<long>(long, long);

struct Eager { static int prime(const int *p) { return *p; } };
struct Lazy { static int prime(const int *) { return 0; } };
template <class Policy> int fetch(const int *p)
{
    int first = Policy::prime(p);
    return p ? *p ^ first : -1;
}
template int fetch<Eager>(const int *);
template int fetch<Lazy>(const int *);

// RUN: %expect %s
