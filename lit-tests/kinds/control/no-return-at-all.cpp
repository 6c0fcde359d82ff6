// A function that should return a value, and has no return at all.
#include <cstdlib>
#include <string>
void work(), never(), (*hook)();
[[noreturn]] void die();
static void stop() { exit(1); }
#define IMPOSSIBLE() do { work(); __builtin_unreachable(); } while (0)

int dies() { die(); }
int stops() { stop(); }
int throws() { throw 1; }
int spins() { for (;;) work(); }
int impossible() { IMPOSSIBLE(); }
int declared_impossible() { __builtin_unreachable(); }
[[noreturn]] void passes_on() { never(); }
int main() { work(); }
__attribute__((naked)) int is_naked() { asm("ret"); }
int returns_in_assembly() { asm("ret"); }
int may_return_in_assembly(int n) { asm("ret"); if (n) work(); }
int one_arm_in_assembly(int n) { if (n < 0) work(); if (n >= 0) return 1; asm("ret"); }

int calls() { work(); } // undefined: missing-return
int through_pointer(int &n) { hook(); n++; } // undefined: missing-return
int is_empty() {} // undefined: missing-return
std::string by_slot() { work(); } // undefined: missing-return
struct Box { int n; Box &operator=(const Box &); };
Box &Box::operator=(const Box &other)
{
    if (other.n < 0)
        throw 1;
    n = other.n;
} // undefined: missing-return

// RUN: %expect %s
