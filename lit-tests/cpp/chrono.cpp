// flags: -std=c++17
#include <chrono>
using namespace std::chrono;
using Time = steady_clock::time_point;

Time deadline(Time now, nanoseconds wait) { if (wait.count() < 0) return now; Time end = now + wait; return end < now ? Time::max() : end; } // unstable: signed-overflow // says: wait.count() =
bool doubles(seconds s) { if (s <= seconds(0)) return false; return s * 2 < seconds(0); } // unstable: signed-overflow
bool wraps(seconds s) { return s + 1s < s; } // unstable: signed-overflow // says: is always false
bool converts(seconds s) { if (s.count() < 0) return false; nanoseconds n = s; return n.count() < 0; } // unstable: signed-overflow
nanoseconds forever() { return seconds::max(); } // undefined: signed-overflow
Time never(Time now) { return now < Time(seconds(1)) ? now : now + nanoseconds::max(); } // undefined: signed-overflow

Time saturates(Time now, nanoseconds wait) { return Time::max() - wait < now ? Time::max() : now + wait; }
bool is_late(Time start, Time now, milliseconds allowed) { return now - start > allowed; }
seconds coarser() { return duration_cast<seconds>(nanoseconds::max()); }

// RUN: %expect %s
// RUN: %expect %s -std=c++20
// RUN: %if libcxx %{ %expect %s -stdlib=libc++ %}
