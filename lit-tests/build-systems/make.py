"""stack.mk changes no command but by its own flags, and no file, also under ccache and after an edit."""
# REQUIRES: make, ccache, libtool
# RUN: %python %s %t

from project import INTEGRATIONS, NULL
from recipes import Comparison
from remarks import PLUGIN

MAKEFILE = """VPATH = ..
-include $(RECIPE)
CFLAGS += -O2 -Werror
all: main direct libshared.la other.o below
main: main.o plain.o macros.o
\t$(CC) $(CFLAGS) $^ -Wl,-z,noexecstack -o $@
main: CFLAGS += -DINHERITED
main.o: CFLAGS += -DOWN
plain.o: CFLAGS = -Werror
%.o: %.s
\t$(CC) $(CFLAGS) -c $< -o $@
%.o: %.S
\t$(CC) $(CFLAGS) -c $< -o $@
%.lo: %.c
\tlibtool --tag=CC --mode=compile $(CC) $(CFLAGS) -c $< -o $@
libshared.la: shared.lo
\tlibtool --tag=CC --mode=link $(CC) $(CFLAGS) $^ -rpath /usr/lib -o $@
below:
\t$(MAKE) -f ../below.mk
"""
files = {
    "Makefile": MAKEFILE,
    "below.mk": "VPATH = ..\n-include $(RECIPE)\nCFLAGS += -DBELOW\nbelow.o:\n",
    "direct.c": NULL + "int main(void) { return 0; }\n",
    "shared.c": NULL,
    "below.c": NULL,
    "other.cpp": NULL,
}
comparison = Comparison("project", files)
comparison.project.environment["CFLAGS"] = "-DFROM_ENVIRONMENT"


def build(uses_recipe):
    recipe = [f"RECIPE={INTEGRATIONS}/stack.mk", f"STACK_PLUGIN={PLUGIN}"] if uses_recipe else []
    return comparison.project.run(
        "make", "-s", "-C", "out", "-f", "../Makefile", f"CC={comparison.compiler}", "CXX=g++", *recipe
    )


commands = comparison.compare(lambda _: None, build, findings=4)
assert any({"-DINHERITED", "-DOWN", "-DFROM_ENVIRONMENT", "-O2"} <= set(command) for command in commands)
