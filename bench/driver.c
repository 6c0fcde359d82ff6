// Runs a function of generated.py and each of its mutants on many inputs, and prints a line for each mutant: "same",
// or "apart" if the original is defined on some input and the mutant does something else. The original is compiled so
// that it traps where it is undefined.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUTS = 1500, WORDS = 512, APART = 1, BROKEN = 2 };

typedef unsigned Function(unsigned *a, unsigned *b, unsigned char *s, int n, int x, unsigned y);
extern Function original, *const mutants[];

unsigned total, table[WORDS];
static unsigned first[WORDS], second[WORDS], bytes[WORDS], *kept;
static unsigned long long state, trace;
static unsigned wildness;
static sigjmp_buf undefined;

static unsigned below(unsigned end) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % end;
}

static unsigned number(void) {
  static const unsigned edges[] = {0, 1, 4, 8, 32, 100, 128, 256, 65536, 1u << 31};
  if (below(8) >= wildness)
    return 1 + below(4);
  if (below(2))
    return edges[below(sizeof edges / sizeof *edges)] + below(3) - 1;
  return state >> 32;
}

static void record(unsigned value) { trace = (trace ^ trace >> 29 ^ value) * 0x9e3779b97f4a7c15u + 1; }

static void record_memory(unsigned words) {
  record(total);
  for (unsigned i = 0; i < words; i++)
    record(table[i]), record(first[i]), record(second[i]), record(bytes[i]);
}

// Any callee may read and write the variables, and what an earlier one was given.
static void called(unsigned callee) {
  record(callee);
  record_memory(10);
  if (kept)
    record(*kept);
  unsigned *places[] = {&total, &table[below(3)], &first[below(3)], &second[below(3)], kept ? kept : &total};
  if (below(3) == 0) {
    unsigned *place = places[below(5)];
    *place = number();
  }
}

void emit(unsigned value) { record(value), called(1); }
unsigned next(void) { return called(2), number(); }
void keep(unsigned *pointer) { kept = pointer, called(3); }

static unsigned *pointer(unsigned *own) {
  unsigned *others[] = {first, second, table};
  return below(3) ? own : others[below(3)] + below(3);
}

// A digest of all that can be seen of one run.
static unsigned long long run(Function *function, unsigned input) {
  state = input, trace = 0, kept = NULL;
  wildness = below(3) * 4;
  total = number();
  for (unsigned i = 0; i < WORDS; i++)
    table[i] = number(), first[i] = number(), second[i] = number(), bytes[i] = number() * 0x01010101u;
  unsigned *a = pointer(first), *b = pointer(second);
  unsigned char *s = (unsigned char *)pointer(bytes);
  int n = below(16) ? (int)below(12) - 1 : (int)below(300), x = number();
  record(function(a, b, s, n, x, number()));
  record_memory(WORDS);
  return trace;
}

static void leave(int signal) { siglongjmp(undefined, signal); }

int main(void) {
  static unsigned long long expected[INPUTS];
  static char is_defined[INPUTS];
  signal(SIGILL, leave), signal(SIGTRAP, leave);
  for (volatile unsigned input = 0; input < INPUTS; input++)
    if (!sigsetjmp(undefined, 1))
      expected[input] = run(original, input), is_defined[input] = 1;
  signal(SIGILL, SIG_DFL), signal(SIGTRAP, SIG_DFL);

  for (Function *const *mutant = mutants; *mutant; mutant++) {
    pid_t child = fork();
    if (child == 0) {
      // A mutant that crashes, or takes far longer than any original, ends with a signal.
      for (unsigned input = 0; input < INPUTS; input++) {
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_sec = 1}}, NULL);
        if (is_defined[input] && run(*mutant, input) != expected[input])
          _exit(APART);
      }
      _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
      return BROKEN;
    puts(status ? "apart" : "same");
    fflush(stdout);
  }
}
