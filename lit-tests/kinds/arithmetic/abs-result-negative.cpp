// A checked absolute-value kernel detects overflow by looking for a negative result.
#include <climits>
#include <cstddef>
#include <cstdlib>

bool magnitudes(const int *in, int *out, std::size_t n)
{
    for (std::size_t i = 0; i < n; ++i) {
        int m = std::abs(in[i]); // cause
        if (m < 0) // unstable: abs-overflow
            return false;
        out[i] = m;
    }
    return true;
}

bool magnitudes_fixed(const int *in, int *out, std::size_t n)
{
    for (std::size_t i = 0; i < n; ++i) {
        if (in[i] == INT_MIN)
            return false;
        out[i] = std::abs(in[i]);
    }
    return true;
}

// RUN: %expect %s
