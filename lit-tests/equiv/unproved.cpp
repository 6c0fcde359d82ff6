// Edits that look harmless, and are not. None may be proved.
// RUN: %python %S/../tools/edits.py %s %t
bool test();
[[noreturn]] void fail();
void act();
int total, table[8];
struct Guard { ~Guard(); };

// unproved
int null_plus_zero(bool c, int n) { int *p = c ? table : nullptr, *end = p + n; return end ? 1 : EDIT(0, 2); }
// unproved
int third_throws() { if (test() || !test()) return 0; try { test(); } catch (...) { return EDIT(1, 2); } return 0; }
int all_may_throw() { // unproved
  int n = 0; try { if (!test() && test()) n = 1, test(); } catch (...) { return EDIT(n, 0); } return 0;
}
void gains_noexcept() EDIT(, noexcept) { act(); } // unproved
void swallows() { EDIT(, try) { act(); } EDIT(, catch (...) {}) } // unproved
void other_type() { try { act(); } catch (EDIT(int, long)) {} } // unproved
void cleans_up() { EDIT(, act()); Guard guard; EDIT(act(), ); } // unproved
void store_before_throw() { EDIT(total = 1, ); act(); total = 2; } // unproved
int slot_in_handler() { int v[1] = {EDIT(1, 2)}; try { act(); *v = 3; } catch (...) {} return *v; } // unproved
void thrown() { throw EDIT(1, 1u); } // unproved
int deleted(int *p) { int v = *p; delete p; return EDIT(v, *p); } // unproved
void array(int *p) { delete EDIT([], ) p; } // unproved
int falls_off(int c) { if (c) return 1; EDIT(return 1, ); } // unproved
void may_hang(int c) { EDIT(, while (c)); } // unproved
int caught() { try { throw 1; } catch (...) { return EDIT(1, 2); } } // unproved
int caught_failure() { try { fail(); } catch (...) { return EDIT(1, 2); } } // unproved
int retried() { for (int n = 0;; n++) try { act(); return EDIT(n, 0); } catch (...) {} } // unproved
int after_new() { try { total = EDIT(1, 2); new int; total = 3; } catch (...) {} return 0; } // unproved
int byte_call(bool (*f)()) { // unproved
  int n = 0; try { if (f()) return 0; n = 1; if (f()) return 0; } catch (...) { return EDIT(n, 0); } return 0;
}
