// flags: -std=c++17
#include <memory>
#include <utility>
#include <vector>
struct Job { int id; void run(); virtual ~Job(); };
struct Other { long tag; virtual ~Other(); };
struct Both : Other, Job {};
using Sole = std::unique_ptr<Job>;
using Shared = std::shared_ptr<Job>;
void sink(Sole), maybe_take(Sole &&), refill(Sole &), note(int), keep(Job *);
Sole spawn();

int negated(const Sole &p) { int v = p->id; if (!p) return -1; return v; } // unstable: null-deref // says: '!p' is always false once 'p' has been dereferenced; it was meant to fire for p = NULL
int plain(const Shared &p) { int v = (*p).id; return p ? v : -1; } // unstable: null-deref // says: 'p' is always true
int equal(const Sole &p) { int v = p->id; return nullptr == p ? -1 : v; } // unstable: null-deref // says: is always false
int unequal(const Shared &p) { int v = p->id; return p != nullptr ? v : -1; } // unstable: null-deref // says: is always true
int stored(const Sole &p) { p->id = 1; return p ? 1 : 0; } // unstable: null-deref
int by_value(Shared p) { p->run(); return p ? 1 : 0; } // unstable: null-deref
int lent_later(Sole p) { p->run(); if (!p) return 0; refill(p); return 1; } // unstable: null-deref
int returned() { Sole p = spawn(); p->run(); return p ? 1 : 0; } // unstable: null-deref // says: once 'p'
int locked(std::weak_ptr<Job> &w) { auto p = w.lock(); int v = p->id; return p ? v : -1; } // unstable: null-deref
int element(std::unique_ptr<int[]> &p) { int v = p[2]; return p ? v : -1; } // unstable: null-deref
int through_pointer(Sole *p) { int v = (*p)->id; return *p ? v : -1; } // unstable: null-deref // says: once '*p'
int declared(const Shared &p) { int v = p->id; if (Shared q = p) return v; return 0; } // unstable: null-deref // says: 'q' is always true
struct Pool { Sole job; int first(); int after_run(); };
int Pool::first() { int v = job->id; return job ? v : -1; } // unstable: null-deref // says: once 'job'
#define UNLIKELY(c) __builtin_expect(!!(c), 0)
int hinted(const Sole &p) { int v = p->id; if (UNLIKELY(p == nullptr)) return -1; return v; } // unstable: null-deref // says: 'p == nullptr' is always false

// Others may reach the owner.
int Pool::after_run() { job->run(); return job ? 1 : 0; }
int by_reference(const Shared &p) { p->run(); return p ? 1 : 0; }
int lent_in_loop(Sole p) { for (;; refill(p)) { p->run(); if (!p) return 0; } }
int refilled(Sole p) { int v = p->id; refill(p); return p ? v : -1; }
int perhaps_moved(Sole p) { maybe_take(std::move(p)); return p->id; }
int aliased(Sole &a, Sole &b) { int v = a->id; b.reset(); return a ? v : -1; }
int swapped(Sole a, Sole b) { int v = a->id; a.swap(b); return a ? v : -1; }
int released(Sole p) { int v = p->id; keep(p.release()); return p ? v : -1; }
int watched() { Shared p = std::make_shared<Job>(); std::weak_ptr<Job> w = p; return w.expired(); }
// These tests are dead in any case.
int made() { auto p = std::make_unique<Job>(); int v = p->id; return p ? v : -1; }
int made_shared() { Shared p = std::make_shared<Both>(); int v = p->id; return p ? v : -1; }
int tested_first(const Sole &p) { if (!p) return -1; int v = p->id; return p ? v : -1; }

int failed(const Shared &p) { if (!p) return p->id; return 0; } // undefined: null-deref // says: 'p' is always null

int moved(Sole p) {
    sink(std::move(p)); // cause
    return p->id; // undefined: null-deref
}

int pushed(std::vector<Shared> &all, Shared p) { all.push_back(std::move(p)); note(0); return p->id; } // undefined: null-deref
int assigned(Sole &to, Sole p) { to = std::move(p); return p->id; } // undefined: null-deref
int converted(std::unique_ptr<Both> p) { Sole base = std::move(p); return p->id; } // undefined: null-deref
int was_reset(Sole &p) { p.reset(); return p->id; } // undefined: null-deref
int copied(std::vector<Shared> &all, Shared p) { all.push_back(p); return p->id; }
int constant(std::vector<Shared> &all, const Shared &p) { all.emplace_back(std::move(p)); return p->id; }
int only_cast(Sole p) { auto &&same = std::move(p); return same->id + p->id; }
int moved_back(Sole p) { Sole q = std::move(p); p = std::move(q); return p->id; }
int to_itself(Sole p) { Job *raw = p.get(); p = std::move(p); return raw->id + p->id; }

int outlived() { Job *raw = spawn().get(); return raw->id; } // undefined: use-after-free
int after_reset(Sole p) { Job *raw = p.get(); p.reset(); return raw->id; } // undefined: use-after-free
int after_release() { Job *raw = spawn().release(); return raw->id; }
int with_other_owners(Shared p) { Job *raw = p.get(); p.reset(); return raw->id; }
int with_own_deleter(Job *raw) { { std::unique_ptr<Job, void (*)(Job *)> p(raw, keep); } return raw->id; }
struct Counted { int id; void unref(); };
template <> struct std::default_delete<Counted> { void operator()(Counted *c) const { c->unref(); } };
int specialised(Counted *raw) { { std::unique_ptr<Counted> p(raw); } return raw->id; }
int moved_on(Sole &to, Job *raw) { { Sole p(raw); to = std::move(p); } return raw->id; }

// A project's own needs no model.
template <class T> struct Ref {
    T *target;
    T *operator->() const { return target; }
    explicit operator bool() const { return target != nullptr; }
    bool operator!() const { return !target; }
    bool is_null() const { return target == nullptr; }
};
int own_bool(const Ref<Job> &r) { int v = r->id; return r ? v : -1; } // unstable: null-deref // says: 'r' is always true
int own_not(const Ref<Job> &r) { int v = r->id; if (!r) return -1; return v; } // unstable: null-deref // says: '!r' is always false
int own_named(const Ref<Job> &r) { int v = r->id; if (!r.is_null()) return v; return 0; } // unstable: null-deref // says: '!r.is_null()' is always true
int own_tested(const Ref<Job> &r) { return r ? r->id : -1; }

// RUN: %expect %s
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
