"""Firmware for arm-none-eabi-gcc has short enums, newlib's headers and a long int32_t, with or without a query."""
# REQUIRES: arm-none-eabi-gcc
# RUN: %python %s %t

from project import NULL, Project

MODEL = """#include <stdint.h>
#include <string.h>
enum state { IDLE, BUSY };
_Static_assert(sizeof(enum state) == 1 && sizeof(long) == 4 && (char)-1 > 0, "");
_Static_assert(_Generic((int32_t)0, long: 1, default: 0), "");
#if !defined __NEWLIB__ || !defined __ARM_ARCH_7EM__
#error "another library or processor"
#endif
register unsigned reserved asm("r9");
__attribute__((naked)) void fault(void) { asm("b ."); }
int wraps(long x) { asm volatile("" : "+l"(x)); return x + 100 < x; }
"""
LIBRARY = """#include <array>
#include <cstdint>
static_assert(sizeof(std::array<std::size_t, 2>) == 8);
int first(std::array<int, 2> *a) { int v = a->_M_elems[0]; return a ? v : 0; }
"""
FLAGS = "-O2 -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=nano.specs -c"
project = Project("arm", {"model.c": MODEL, "null.c": NULL, "library.cc": LIBRARY})
commands = [("model.c", "arm-none-eabi-gcc"), ("null.c", "arm-none-eabi-gcc"), ("library.cc", "arm-none-eabi-g++")]
project.database([(f"../{name}", f"{compiler} -std=gnu++17 {FLAGS} ../{name}") for name, compiler in commands])
for name, compiler in commands:
    project.run(compiler, *FLAGS.split(), name, "-o", "/dev/null")

for arguments, compiler in [([], "clang"), (["--query-driver", "arm-none-eabi-*"], "gcc")]:
    report = project.report(*arguments)
    found = [(it["file"], it["line"], it["compiler"].split()[0]) for it in report["findings"]]
    assert found == [("library.cc", 4, compiler), ("model.c", 11, compiler), ("null.c", 4, compiler)], report
    assert not [note for note in report["notes"] if note["topic"] != "Unmodelled"], report
