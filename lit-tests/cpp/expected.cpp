// flags: -std=c++2b
#include <expected>
#include <string>
using Result = std::expected<long, int>;
std::expected<std::string, int> read();

long used(const Result &r) { long v = *r; return r ? v : -1; } // unstable: empty-optional
long returned() { auto r = read(); long v = r->size(); return r.has_value() ? v : -1; } // unstable: empty-optional
int code(const Result &r) { int e = r.error(); return r ? 0 : e; } // unstable: empty-optional // says: the error of 'r'
long failed(const Result &r) { if (!r) return *r; return 0; } // undefined: empty-optional // says: holds an error
int succeeded(const Result &r) { if (r) return r.error(); return 0; } // undefined: empty-optional // says: holds a value

long either(const Result &r) { return r ? *r : r.error(); }
long made(long n) { Result r = n; return *r; }
int refused() { Result r = std::unexpected(3); return r.error(); }

// REQUIRES: libcxx
// RUN: %expect %s -stdlib=libc++
// RUN: %if expected %{ %expect %s %}
