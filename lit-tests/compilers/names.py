"""A compiler that is not installed gives its data model by its name, or a note, or a failure. Never the host's."""
# RUN: %python %s %t

from project import WRAP, Project


def scan(compiler, sizes, *arguments, status=1):
    project = Project("names", {"a.c": f'enum e {{ A }};\n_Static_assert({sizes}, "");\n{WRAP}'})
    return project.database([("../a.c", f"/absent/{compiler} -O2 -c ../a.c")]).report(*arguments, status=status)


for compiler, sizes, topics in [
    ("avr-gcc -mmcu=atmega8", "sizeof(int) == 2", []),
    ("msp430-elf-gcc", "sizeof(int) == 2", []),
    ("arm-none-eabi-gcc", "sizeof(enum e) == 1", []),
    ("arm-none-eabi-gcc -fno-short-enums", "sizeof(enum e) == 4", []),
    ("arm-linux-gnueabihf-gcc", "sizeof(enum e) == 4 && sizeof(long) == 4", []),
    ("riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32", "sizeof(long) == 4", []),
    ("riscv64-unknown-elf-gcc", "sizeof(long) == 8", []),
    ("xtensa-esp32-elf-gcc -mlongcalls", "sizeof(long) == 4 && sizeof(enum e) == 4", ["StandIn"]),
    ("compile.sh", "1", ["UnknownCompiler"]),
]:
    report = scan(compiler, sizes)
    assert len(report["findings"]) == 1 and [note["topic"] for note in report["notes"]] == topics, (compiler, report)

assert "clang lacks the target of rl78-elf-gcc" in scan("rl78-elf-gcc", "1", status=3)["failures"][0]["reason"]
assert scan("rl78-elf-gcc", "sizeof(int) == 2", "--extra-arg=--target=msp430")["findings"]
