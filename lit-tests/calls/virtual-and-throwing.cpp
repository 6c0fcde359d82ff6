#include "../tools/large.h"
struct Shape {
    int sides;
    virtual int weigh(const int *scale) { LARGE return *scale; }
    int scaled(const int *scale) { LARGE return sides * *scale; }
};

int direct(Shape &shape, const int *scale) { int v = shape.scaled(scale); return scale ? v : 0; } // unstable: null-deref
int overridden(Shape &shape, const int *scale) { int v = shape.weigh(scale); return scale ? v : 0; }

template <class T> T load(const T *from) { LARGE return *from; }
long instantiated(const long *p) { long v = load(p); return p ? v : 0; } // unstable: null-deref

int or_throw(const int *p) { LARGE if (!p) throw 1; return *p; }
int caught(const int *p) { try { return or_throw(p); } catch (int) { return p ? 1 : 2; } }
int null_is_thrown(const int *p) { return p ? 0 : or_throw(p); }

void may_throw();
int throws_first(const int *p) { LARGE may_throw(); return *p; }
int in_the_handler(const int *p) { try { return throws_first(p); } catch (...) { return p ? 1 : 2; } }
int after_the_handler(const int *p) { try { throws_first(p); } catch (...) {} return p ? 1 : 2; }
void frees_last(int *p) { LARGE may_throw(); delete p; }
void cleans_up(int *p) { *p = 0; try { frees_last(p); } catch (...) { delete p; } }

// RUN: %expect %s
