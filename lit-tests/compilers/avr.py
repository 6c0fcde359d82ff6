"""Firmware for avr-gcc is read with its sizes, headers and assembly, by the compiler's name or by asking it."""
# REQUIRES: avr-gcc
# RUN: %python %s %t

from project import NULL, Project

SIZES = """#include <avr/io.h>
#include <avr/pgmspace.h>
#include <stdint.h>
_Static_assert(sizeof(int) == 2 && sizeof(void *) == 2 && sizeof(double) == 4, "");
#ifndef __AVR_ATmega328P__
#error "another device"
#endif
int wraps(int x) { return x + 100 < x; }
int wide(int16_t x) { return (int32_t)x + 100 < x; }
uint8_t first(const uint8_t *table) { PORTB = 1; return pgm_read_byte(table); }
"""
ASSEMBLY = """#include <avr/interrupt.h>
#include <avr/wdt.h>
#include <util/atomic.h>
#include <util/delay.h>
volatile uint8_t ticks;
const __flash char name[] = "name";
ISR(TIMER0_OVF_vect) { ticks++; }
void early(void) __attribute__((naked, section(".init3")));
void early(void) { MCUSR = 0; wdt_disable(); }
void pause(void) { ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { _delay_ms(1); } __builtin_avr_nop(); }
int call(int x) { asm volatile("%~call %x1" : "+r"(x) : "Csp"(2)); return x + 100 < x; }
"""
FLAGS = "-Os -mmcu=atmega328p -DF_CPU=16000000UL -mcall-prologues -fpack-struct -c"
project = Project("avr", {"sizes.c": SIZES, "assembly.c": ASSEMBLY, "null.c": NULL})
project.database([(f"../{name}", f"avr-gcc {FLAGS} ../{name}") for name in ["sizes.c", "assembly.c", "null.c"]])
for name in ["sizes.c", "assembly.c"]:
    project.run("avr-gcc", *FLAGS.split(), name, "-o", "/dev/null")
before = project.snapshot()

# Address zero is a register there, so GCC keeps the test in null.c.
for arguments, compiler in [([], "clang"), (["--query-driver", "avr-gcc"], "gcc")]:
    report = project.report(*arguments)
    assert [(found["file"], found["line"]) for found in report["findings"]] == [("assembly.c", 11), ("sizes.c", 8)]
    assert all(found["compiler"].startswith(compiler) for found in report["findings"]), report
    assert "x = 32" in report["findings"][1]["input"], report
    assert not [note for note in report["notes"] if note["topic"] != "Unmodelled"], report
assert project.snapshot() == before
