// Harmless edits that look like those in unproved.cpp. Each must be proved.
// RUN: %python %S/../tools/edits.py %s %t
bool test();
[[noreturn]] void fail();
int table[8];

int caught() { try { throw 1; } catch (...) { return EDIT(2, 1 + 1); } } // proved
int caught_failure(int x) { try { fail(); } catch (...) { return EDIT(x + 1, 1 + x); } } // proved
int second_throws() { // proved
  int n = 0; try { if (test()) n = 1, test(); } catch (...) { return EDIT(n, !!n); } return 0;
}
int null_plus_zero(bool c) { int *p = c ? table : nullptr; return EDIT(p + 0 != nullptr, c); } // proved
