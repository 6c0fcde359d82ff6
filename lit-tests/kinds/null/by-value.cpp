// An object that is passed or returned by its address is as much a variable as any other.
struct Plain { int a, more[20]; };
struct Copied { int a; Copied(); Copied(const Copied &); };
void fail();

Plain plain_result() { Plain x, *p = &x; p->a = 1; if (!p) fail(); return x; }
Copied copied_result() { Copied x, *p = &x; p->a = 1; if (!p) fail(); return x; }
int plain_parameter(Plain x) { Plain *p = &x; p->a = 1; return p ? 1 : 2; }
int copied_parameter(Copied x) { Copied *p = &x; p->a = 1; return p ? 1 : 2; }
int aligned(Plain x) { Plain *p = &x; p->a = 1; return (long)p & 3 ? 1 : 2; }

int beside(Copied x, Plain *p) { p->a = x.a; return p ? 1 : 2; } // unstable: null-deref
Plain beside_result(Plain *p) { Plain x = *p; if (!p) fail(); return x; } // unstable: null-deref
int Plain::*member(int n, Plain *p) { p->a = n; return p ? &Plain::a : nullptr; } // unstable: null-deref

// RUN: %expect %s
// RUN: %expect %s -O0 -g
