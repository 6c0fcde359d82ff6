// RUN: %expect %s
// flags: -std=c++17
template <class T> T first(const T *p) { T v = *p; return p ? v : 0; } // unstable: null-deref
template int first(const int *);
template char first(const char *);

template <class T> bool wraps(T x) { return x + 1 < x; } // pedantic: signed-overflow
template bool wraps(int);
template bool wraps(unsigned);

// An instantiation without the check has no say.
template <class T> bool only_signed(T x)
{
    if constexpr (T(-1) < 0)
        return x + 1 < x; // unstable: signed-overflow
    return false;
}
template bool only_signed(int);
template bool only_signed(unsigned);

struct Node { int value; virtual ~Node(); int get() const; };
int called(Node *n) { int v = n->get(); return n ? v : 0; } // unstable: null-deref
int reference(Node &n) { Node *p = &n; return p ? 1 : 0; } // unstable: null-deref
int lambda(int *p) { return [=] { int v = *p; return p ? v : 0; }(); } // unstable: null-deref
void generated(Node *n) { n->value = 0; delete n; } // pedantic: null-deref
#define DESTROY(n) ((n)->value = 0, delete (n))
void generated_in_macro(Node *n) { DESTROY(n); } // pedantic: null-deref

int deleted(int *p)
{
    delete p; // cause
    return *p; // undefined: use-after-free
}

int risky(int *);
int thrown(int *p) { try { risky(p); return *p; } catch (...) { return p ? 1 : 0; } }

// In C++ this order is unspecified, not undefined.
bool unrelated() { int a, b; return &a < &b; }

// A struct is returned through memory, but falling off the end is undefined all the same.
struct Large { long parts[4]; };
Large large(int tag, int &bad) { if (tag) bad = 1; switch (tag) { case 0: return {}; } } // unstable: missing-return
