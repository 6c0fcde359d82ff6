#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>
typedef std::map<int, int> Map;
typedef std::vector<int> Numbers;
void note(int);

int found(Map &m) { auto i = m.find(1); int x = i->second; return i == m.end() ? -1 : x; } // unstable: invalid-iterator // says: for i = end()
int constant(Map &m) { Map::const_iterator i = m.find(1); int x = i->second; return i != m.end() ? x : -1; } // unstable: invalid-iterator // says: is always true
int hashed(std::unordered_map<int, int> &m) { auto i = m.find(1); int x = i->second; return i == m.end() ? -1 : x; } // unstable: invalid-iterator
int in_set(std::unordered_set<std::string> &s) { auto i = s.find("a"); int x = i->size(); return i == s.end() ? -1 : x; } // unstable: invalid-iterator
int not_empty(Map &m) { if (m.empty()) return 0; auto i = m.find(1); int x = i->second; return i == m.end() ? -1 : x; } // unstable: invalid-iterator
int in_list(std::list<int> &l) { auto i = l.begin(); int x = *i; return i == l.end() ? -1 : x; } // unstable: invalid-iterator
int searched(Numbers &v) { auto i = std::find(v.begin(), v.end(), 1); int x = *i; return i == v.end() ? -1 : x; } // unstable: invalid-iterator
int in_deque(std::deque<int> &d) { auto i = d.begin(); int x = *i; return i == d.end() ? -1 : x; } // unstable: invalid-iterator
int skips(const std::string &s) { auto i = s.begin(); while (*i == ' ' && i != s.end()) ++i; return i - s.begin(); } // unstable: invalid-iterator
struct Queue { Numbers items; int peek(Numbers::iterator i); };
int Queue::peek(Numbers::iterator i) { int x = *i; return i == items.end() ? -1 : x; } // unstable: invalid-iterator

int stepped(Map &m) { auto i = m.begin(); int x = i->second; ++i; return i == m.end() ? -1 : x; }
int next(Numbers &v, Numbers::iterator i) { int x = *i; return i + 1 == v.end() ? -1 : x; }
int shortened(Numbers &v, Numbers::iterator i) { int x = *(i + 1); v.pop_back(); return i + 1 == v.end() ? -1 : x; }
int subrange(Numbers::iterator first, Numbers::iterator last) { int x = *first; return first == last ? -1 : x; }
int before_end(Map &m) { auto i = m.end(); --i; return i->second; }
int last(Numbers &v) { return *(v.end() - 1) + *v.rbegin(); }
int grown(Numbers &v) { v.clear(); v.push_back(1); return *v.begin(); }
int copies(Numbers &v, int *to) { int *end = std::copy(v.begin(), v.end(), to); return v.size() == 3 ? 10 / int(end - to) : 0; }
// These tests are dead in any case.
int counted(Map &m) { if (!m.count(1)) return 0; auto i = m.find(1); int x = i->second; return i == m.end() ? -1 : x; }
int added(Map &m) { m[1] = 1; auto i = m.find(1); int x = i->second; return i == m.end() ? -1 : x; }
int emplaced(Map &m) { auto i = m.emplace(1, 1).first; int x = i->second; return i == m.end() ? -1 : x; }
int at_most_one(Map &m) { int two[2] = {}; std::size_t n = m.count(1); note(two[n]); return n > 1; }
int sums(const Numbers &v, const Map &m) { int s = 0; for (int x : v) s += x; for (auto &e : m) s += e.second; return s; }

int failed(Map &m) { auto i = m.find(1); if (i == m.end()) return i->second; return 0; } // undefined: invalid-iterator // says: 'i' is always at the end
int at_end(Numbers &v) { return *v.end(); } // undefined: invalid-iterator
void erases_end(std::set<int> &s) { s.erase(s.end()); } // undefined: invalid-iterator

int erased(Map &m, Map::iterator i) {
    m.erase(i); // cause
    return i->second; // undefined: invalid-iterator
}

int erased_from_vector(Numbers &v) { auto i = v.begin(); v.erase(i); return *i; } // undefined: invalid-iterator
int element_erased(Map &m) { auto i = m.begin(); int &x = i->second; m.erase(i); return x; } // undefined: use-after-free
void in_loop(std::set<int> &s) { for (auto i = s.begin(); i != s.end(); ++i) { note(*i); s.erase(i); } } // undefined: invalid-iterator
void with_result(Numbers &v) { for (auto i = v.begin(); i != v.end();) i = *i ? v.erase(i) : i + 1; }
void with_postfix(Map &m) { for (auto i = m.begin(); i != m.end();) { if (i->second) m.erase(i++); else ++i; } }
int earlier(Numbers &v) { auto i = v.begin(); v.erase(i + 1); return *i; }
int stepped_onto(Numbers &v) { auto i = v.begin(); v.erase(i + 1); ++i; return *i; }
int as_a_key(std::set<Numbers::iterator> &s, Numbers::iterator i) { s.erase(i); return *i; }
int new_first(Map &m, Numbers &v) { m.erase(m.begin()); v.erase(v.begin()); return m.begin()->second + *v.begin(); }
int by_key(Map &m) { auto i = m.begin(); m.erase(7); return i->second; }
int through_pointer(Numbers &v) { int *first = v.data(); v.erase(v.begin()); return *first; }

// flags: -std=c++11
// RUN: %expect %s
// RUN: %expect %s -std=c++20 -D_GLIBCXX_ASSERTIONS
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ -std=c++2b -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST %}
