// Only its own members change a smart pointer, so one that others can reach outlives a call that leads to none.
// flags: -std=c++17
#include <atomic>
#include <map>
#include <memory>
struct Job;
using Shared = std::shared_ptr<Job>;
extern Shared current;
extern std::unique_ptr<Job> sole, spare;
void unknown();
struct Dropping { bool operator()(int a, int b) const { current.reset(); return a < b; } };
struct Job {
    int id, *count;
    std::map<int, int> sizes;
    std::map<int, int, Dropping> odd;
    std::atomic<int> done;
    void (*hook)();
    bool has(int key) const { return sizes.find(key) != sizes.end(); }
    bool has_odd(int key) const { return odd.find(key) != odd.end(); }
    void bump(int depth) { if (depth) bump(depth - 1); ++*count; }
    void check() { if (id < 0) { current.reset(); throw id; } }
    void recover() { try { check(); } catch (int) {} }
    void drop(int depth) { if (depth) drop(depth - 1); else current = nullptr; }
    void trade(int depth) { if (depth) trade(depth - 1); else std::swap(sole, spare); }
    void take(int depth) { if (depth) take(depth - 1); else (void)sole.release(); }
    void wait(int depth) { if (depth) wait(depth - 1); while (!done) {} }
    void call(int depth) { if (depth) call(depth - 1); else hook(); }
    void leave(int depth) { if (depth) leave(depth - 1); else unknown(); }
};

int searches(const Shared &p) { bool v = p->has(1); return p ? v : -1; } // unstable: null-deref
int writes(const Shared &p) { p->bump(3); return p ? 0 : -1; } // unstable: null-deref
int throws(const Shared &p) { p->check(); return p ? 0 : -1; } // unstable: null-deref
int loops(const Shared &p) { Job &job = *p; while (job.id--) job.bump(3); return p ? 0 : -1; } // unstable: null-deref

int drops_later(const Shared &p) { Job &job = *p; while (job.id--) job.drop(3); return p ? 0 : -1; }
int compares(const Shared &p) { bool v = p->has_odd(1); return p ? v : -1; }
int catches(const Shared &p) { p->recover(); return p ? 0 : -1; }
int drops(const Shared &p) { p->drop(3); return p ? 0 : -1; }
int swaps() { sole->trade(3); return sole ? 0 : -1; }
int releases() { sole->take(3); return sole ? 0 : -1; }
int waits(const Shared &p) { p->wait(3); return p ? 0 : -1; }
int hooks(const Shared &p) { p->call(3); return p ? 0 : -1; }
int leaves(const Shared &p) { p->leave(3); return p ? 0 : -1; }
int allocates(const Shared &p) { p->sizes[1] = 2; return p ? 0 : -1; }

// RUN: %expect %s
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
