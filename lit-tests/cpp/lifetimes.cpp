#include <cstdlib>
#include <cstring>
#include <new>
void note(long);
struct Log { long lines; char level; Log(); ~Log() { lines = 0; } };
struct Shape { long area; virtual ~Shape(); };
struct Empty { ~Empty() {} };
struct Pair { Log first; long second; };

long destroyed(Log *log) {
    log->~Log(); // cause
    return log->lines; // undefined: use-after-destroy // says: 'log->lines'
}

long rebuilt(Log *log) { log->~Log(); new (log) Log; return log->lines; }
long neighbour(Pair *p) { p->first.~Log(); return p->second; }
long reused(Log *log) { log->~Log(); std::memset((void *)log, 1, sizeof *log); return *(char *)log; }
long sharing_a_byte(Empty *e) { e->~Empty(); return *(char *)e; }

struct Partial { long set, skipped; Partial() : set(1) {} };
struct Implicit { Partial inner; long cleared; };
struct Trivial { long a, b; };
long voided(Partial *p) { p->skipped = 2; new (p) Partial; return p->skipped * 2; } // undefined: uninitialized
long set_after(Partial *p) { new (p) Partial; p->skipped = 2; return p->skipped * 2; }
long value_initialised(void *raw) { Implicit *p = new (raw) Implicit(); return p->cleared * 2 + p->inner.skipped; }
long beside(Partial *p) { p[1].skipped = 2; new (p) Partial; return p[1].skipped * 2; }
long trivial(void *raw) { Trivial *p = new (raw) Trivial(); return p->a * 2; }

long deleted(Shape *s) { s->area = 1; delete s; return s->area; } // undefined: use-after-free
void twice(Shape *s) { s->area = 1; delete s; delete s; } // undefined: use-after-free
long read_first(Shape *s) { long area = s->area; delete s; return area; }
struct Mixed : Log, Shape { virtual void draw(); };
struct Late { long pad; virtual ~Late(); };
struct Offset : Late, Shape {};
void through_base() { Shape *s = new Offset; delete s; }

long bound(Log *log) { Log &same = *log; if (!log) return -1; return same.lines; } // unstable: null-deref
long bound_later(Log *log) { if (!log) return -1; Log &same = *log; return same.lines; }
long pointer_copied(Log **logs) { Log *log = *logs; return log ? log->lines : -1; }

void array_as_one(int n) { int *p = new int[n]; note((long)p); delete p; } // undefined: invalid-free
void one_as_array() { int *p = new int; note((long)p); delete[] p; } // undefined: invalid-free
void freed() { int *p = new int; note((long)p); std::free(p); } // undefined: invalid-free
void deleted_block() { int *p = (int *)std::malloc(4); note((long)p); delete p; } // undefined: invalid-free
void matching(int n) { delete new int; delete[] new int[n]; delete[] new Log[n]; std::free(std::calloc(1, 4)); }
void raw_storage() { void *p = ::operator new(16); note((long)p); ::operator delete(p); }

// RUN: %expect %s
