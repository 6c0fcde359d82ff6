// Runs functions in child processes, which the library's debug mode or a sanitizer may stop.
// Each run prints a line: its trace, and "stopped" or "done".
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

static std::minstd_rand dice;
static void reach(int line) { dprintf(1, "%d ", line); }
static bool decide(int line, bool holds) { return dprintf(1, "%d=%s ", line, holds ? "true" : "false"), holds; }
bool coin() { return dice() / 7 % 2; }

template <class T> T make() {
  T made{};
  for (int count = coin() ? 0 : 1 + dice() % 3; count > 0; --count)
    if constexpr (requires { made.push_back(1); })
      made.push_back(count);
    else if constexpr (requires { typename T::mapped_type; })
      made[count] = 1;
    else if constexpr (requires { made.has_value(); })
      made = count;
    else
      made.reset(new int(count));
  return made;
}

template <class T> void change(T &object) {
  if (coin())
    object = make<T>();
}

template <class T> void take(T) {}

template <class T, class First> void run(long (*function)(First, T &, T &, size_t), int count) {
  for (int seed = 1; seed <= count; ++seed) {
    if (fork() == 0) {
      dice.seed(seed * 7919);
      dice.discard(4);
      T a = make<T>(), b = make<T>(), c = make<T>();
      try {
        function(static_cast<First &&>(a), b, seed % 4 ? c : b, dice() % 4);
      } catch (const std::exception &) {
        dprintf(1, "threw ");
      }
      _exit(0);
    }
    int status = 0;
    wait(&status);
    dprintf(1, status ? "stopped\n" : "done\n");
  }
}
