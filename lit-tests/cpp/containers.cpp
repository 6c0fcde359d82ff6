// flags: -std=c++20
#include <array>
#include <deque>
#include <istream>
#include <list>
#include <map>
#include <span>
#include <stack>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
using Numbers = std::vector<int>;
void shrink(Numbers &), note(int), keep(const std::string &);
Numbers make();
std::string name();

int front(const Numbers &v) { int x = v.front(); return v.empty() ? -1 : x; } // unstable: buffer-overflow // says: for v.size() = 0
int back(const std::deque<int> &d) { int x = d.back(); return d.size() == 0 ? -1 : x; } // unstable: buffer-overflow
int of_list(const std::list<int> &l) { int x = l.front(); return !l.empty() ? x : -1; } // unstable: buffer-overflow // says: '!l.empty()' is always true
int indexed(const Numbers &v, std::size_t i) { int x = v[i]; return i < v.size() ? x : -1; } // unstable: buffer-overflow
void written(Numbers &v, std::size_t i) { v[i] = 1; if (i >= v.size()) note(0); } // unstable: buffer-overflow
int pointed_to(Numbers *v) { int x = v->back(); return v->empty() ? -1 : x; } // unstable: buffer-overflow // says: v->size() = 0
int local() { Numbers v = make(); note(v[0]); return v.empty() ? -1 : 0; } // unstable: buffer-overflow // says: once 'v'
int of_array(std::array<int, 4> &a, std::size_t i) { int x = a[i]; return i < a.size() ? x : -1; } // unstable: buffer-overflow
int of_span(std::span<int> s) { int x = s[0]; return s.empty() ? -1 : x; } // unstable: buffer-overflow
int of_view(std::string_view s) { int x = s.back(); return s.empty() ? -1 : x; } // unstable: buffer-overflow
int of_stack(std::stack<int> &s) { int x = s.top(); return s.empty() ? -1 : x; } // unstable: buffer-overflow // says: 's.empty()' is always false once an element of the container
int line(std::istream &in) { std::string s; std::getline(in, s); int x = s.back(); return s.empty() ? -1 : x; } // unstable: buffer-overflow
int rest(const std::string &s) { auto t = s.substr(1); int x = t.back(); return t.empty() ? -1 : x; } // unstable: buffer-overflow
int of_string(const std::string &s) { int x = s.back(); return s.empty() ? -1 : x; } // unstable: buffer-overflow

int terminator(const std::string &s) { int x = s[0]; return s.empty() ? -1 : x; }
int checked(const Numbers &v, std::size_t i) { int x = v.at(i); return i < v.size() ? x : -1; }
int popped(Numbers &v) { int x = v.back(); v.pop_back(); return v.empty() ? -1 : x; }
int shrunk(Numbers &v) { int x = v[0]; shrink(v); return v.empty() ? -1 : x; }
int aliased(Numbers &v, Numbers &w) { int x = v[0]; w.clear(); return v.empty() ? -1 : x; }
int resized(Numbers &v, std::size_t n) { int x = v[0]; v.resize(n); return v.empty() ? -1 : x; }
int erased(Numbers &v) { int x = v[0]; std::erase(v, x); return v.empty() ? -1 : x; }
int swapped(Numbers v, Numbers w) { int x = v[0]; std::swap(v, w); return v.empty() ? -1 : x; }
int trimmed(std::string_view s) { int x = s[0]; s.remove_prefix(1); return s.empty() ? -1 : x; }
int chained(std::string s) { s.clear(); s.append(2, 'a').append("b"); return s.back(); }
int packed(std::vector<bool> &v) { v.push_back(true); return v.back(); }
// These tests are dead in any case.
int pushed(Numbers &v) { v.push_back(1); int x = v.back(); return v.empty() ? -1 : x; }
int literal() { std::string s = "ab"; int x = s.back(); return s.empty() ? -1 : x; }
int listed() { Numbers v{1, 2}; int x = v.back(); return v.empty() ? -1 : x; }
int prefixed(const std::string &s) { if (!s.starts_with("/")) return 0; int x = s.back(); return s.empty() ? -1 : x; }
int compared(const std::string &s) { if (s != "ab") return 0; int x = s.back(); return s.empty() ? -1 : x; }
int peeked(const std::string &s) { if (s[0] != '-') return 0; int x = s.back(); return s.empty() ? -1 : x; }
int middle(const std::string &s) { if (s.size() < 4) return 0; auto t = s.substr(1, 2); int x = t.back(); return t.empty() ? -1 : x; }
int printed(int n) { auto s = std::to_string(n); int x = s.back(); return s.empty() ? -1 : x; }
int has_data(Numbers &v) { if (v.empty()) return 0; v[0] = 1; return v.data() ? 1 : 0; }
int spanned(Numbers &v) { if (v.empty()) return 0; std::span<int> s(v); int x = s[0]; return s.empty() ? -1 : x; }
int joined(const std::string &s) { std::string t = s + "/"; int x = t.back(); return t.empty() ? -1 : x; }

int failed(const Numbers &v) { if (v.empty()) return v.front(); return 0; } // undefined: buffer-overflow // says: 'v' is always empty
int past_the_end(const Numbers &v) { return v[v.size()]; } // undefined: buffer-overflow
int only_reserved() { Numbers v; v.reserve(8); return v[0]; } // undefined: buffer-overflow
int cleared(std::deque<int> &d) { d.clear(); d.pop_front(); return 0; } // undefined: buffer-overflow
int past_array(std::array<int, 4> &a) { return a[4]; } // undefined: buffer-overflow
int throws_first() { std::string s; return s.substr(1).front(); }
struct Lender { Lender(const Numbers &); };
int lent(std::deque<Lender> &d) { Numbers v; d.emplace_back(std::as_const(v)); note(0); return v[0]; }
int sized(std::size_t n) { Numbers v(n + 1); return v[n]; }
int filled() { Numbers v; shrink(v); return v[0]; }
int inserted() { Numbers v; std::back_inserter(v) = 1; return v[0]; }
int moved_and_reused(Numbers v, Numbers &to) { to = std::move(v); v.assign(2, 0); return v[1]; }
int looped(int n) { Numbers v; for (int i = 0; i <= n; i++) v.push_back(i); return v[0]; }
int caught() { Numbers v; try { v.insert(v.end(), 3, 1); } catch (...) { note(0); } return v.empty() ? 0 : v[0]; }

int from_pointer(const char *s) { std::string t(s); keep(t); return s ? 0 : -1; } // unstable: null-argument
int view_from_pointer(const char *s) { std::string_view t = s; return s ? t.size() : -1; } // unstable: null-argument
int appended(std::string &t, const char *s) { t += s; return s ? 0 : -1; } // unstable: null-argument
std::string zero(int n) { if (n < 0) return 0; return "n"; } // undefined: null-argument
int counted(const char *s, std::size_t n) { std::string t(s, n); keep(t); return s ? 0 : -1; }
int ranged(const char *s, const char *end) { std::string t(s, end); keep(t); return s ? 0 : -1; }

int view_of_temporary() { std::string_view v = name(); return v[0]; } // undefined: use-after-free
int text_of_temporary() { const char *s = name().c_str(); return *s; } // undefined: use-after-free
int element_of_temporary() { const int &x = make().front(); return x; } // undefined: use-after-free
int within_statement() { return std::string_view(name())[0]; }
int extended() { const std::string &s = name(); std::string_view v = s; return v[0]; }
int moved_elements(Numbers &to) { const int *x; { Numbers v = make(); x = &v[0]; to = std::move(v); } return *x; }
int swapped_elements(Numbers &to) { const int *x; { Numbers v = make(); x = &v[0]; to.swap(v); } return *x; }
int spliced(std::list<int> &to) { std::list<int>::iterator i; { std::list<int> l(1); i = l.begin(); to.splice(to.end(), l); } return *i; }

// RUN: %expect %s
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
