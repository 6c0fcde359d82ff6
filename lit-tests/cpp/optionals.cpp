// flags: -std=c++17
#include <optional>
#include <string>
struct Route { char name[3]; };
struct Padded { Padded(); long wide; char narrow; };
void update(std::optional<int> &), note(int);
std::optional<std::string> lookup();
std::optional<long> count();

int negated(const std::optional<int> &o) { int v = *o; if (!o) return -1; return v; } // unstable: empty-optional // says: for o.has_value() = false
int asked(const std::optional<Route> &route) { int v = route->name[0]; return route.has_value() ? v : -1; } // unstable: empty-optional // says: once 'route'
int compared(const std::optional<Padded> &o) { int v = o->narrow; return o == std::nullopt ? -1 : v; } // unstable: empty-optional
int returned() { auto o = lookup(); int v = o->size(); return o ? v : -1; } // unstable: empty-optional // says: once 'o'
int in_registers() { auto o = count(); long v = *o; return o ? v : -1; } // unstable: empty-optional
int nested(std::optional<std::optional<int>> &o) { int v = **o; return *o ? v : -1; } // unstable: empty-optional // says: o->has_value() = false
int by_value(std::optional<int> o) { *o = 1; return o ? 0 : -1; } // unstable: empty-optional

int throws(const std::optional<int> &o) { int v = o.value(); return o ? v : -1; }
int updated(std::optional<int> o) { int v = *o; update(o); return o ? v : -1; }
int overwritten(std::optional<long> &o) { long v = *o; o = count(); return o ? v : -1; }
int engaged(int n) { std::optional<int> o = n; int v = *o; return o ? v : -1; }
int emplaced() { std::optional<std::string> o; o.emplace("a"); return o->size(); }
int assigned() { std::optional<Padded> o; o = Padded(); return o->narrow; }
int moved(std::optional<std::string> o, std::optional<std::string> &to) { to = std::move(o); return o->size(); }

int failed(const std::optional<int> &o) { if (!o) return *o; return 0; } // undefined: empty-optional // says: 'o' is always empty
int never_set() { std::optional<Route> o; return o->name[0]; } // undefined: empty-optional
int was_reset(std::optional<int> &o) { o.reset(); return *o; } // undefined: empty-optional

// RUN: %expect %s
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
