// What clang assumes of references, `this`, atomics and arguments, and what it does not.
// RUN: %expect %s
#include <atomic>
#include <cstdint>
struct Block { long word; bool is_odd() const; };
struct Empty {};
extern int blocks;
int fetch();
void take(int), take(Empty), bind(const long &);

bool Block::is_odd() const { return reinterpret_cast<std::uintptr_t>(this) % 8; } // unstable: misaligned
bool reference(int &n) { return (std::uintptr_t)&n & 3; } // unstable: misaligned
bool bound(long *p) { bind(*p); return (std::uintptr_t)p & 7; } // unstable: misaligned
bool stricter_than_its_type(int &n) { return (std::uintptr_t)&n & 15; }
bool pointer(long *p) { return (std::uintptr_t)p & 7; }
int stored(int *p) { __atomic_store_n(p, 1, __ATOMIC_RELAXED); return p ? 1 : 0; } // unstable: null-deref
int reloaded(int **p) { int v = *__atomic_load_n(p, __ATOMIC_RELAXED); return __atomic_load_n(p, __ATOMIC_RELAXED) ? v : 0; }

void never_set() { int v; take(v); } // undefined: uninitialized
void set_on_one_path(bool ready) { int v; if (ready) v = fetch(); take(v); } // unstable: uninitialized
void set_when_used(bool ready) { int v; if (ready) v = fetch(); if (ready) take(v); }
void nothing_to_set() { Empty e; take(e); }

// Another file may replace `operator delete`.
int counted(int *p) { int before = blocks; delete p; return 100 / (before - blocks); }
int counted_in_a_loop(int **p) { int before = blocks; for (int i = 0; i < 2; i++) delete[] p[i]; return 100 / (before - blocks); }
