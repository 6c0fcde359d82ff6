"""A result is reused only while all that its compile read, or looked for, is unchanged."""
# RUN: %python %s %t

import os
import sys

from project import NULL, Project
from remarks import CLANG

GUARDED = "#ifdef BUG\n" + NULL + "#endif\n"
BUG, FINE = "#define BUG\n", "#define FINE\n"


def make(name, files, flags=""):
    return Project(name, files).database([("../a.c", f"cc -O2 {flags} -c ../a.c")])


def appears(name, files, flags, change):
    project = make(name, files, flags)
    project.scan(status=0)
    project.write({"unrelated.h": "", "build/a.o": ""})
    assert "reused 1 of 1" in project.scan(status=0), name
    project.write(change)
    assert "reused" not in project.scan(), name
    assert "reused 1 of 1" in project.scan(), name


def asks(question):
    return f"#if {question}\n{NULL}#endif\n"


appears("asked", {"a.c": asks('__has_include("new.h")')}, "", {"new.h": ""})
appears("asked-below", {"a.c": asks("__has_include(<x/y.h>)"), "i/x/z.h": ""}, "-I../i", {"i/x/y.h": ""})
by_macro = "#define NAME(x) <x.h>\n" + asks("__has_include(NAME(new))")
appears("asked-by-macro", {"a.c": by_macro}, "-I../missing", {"missing/new.h": ""})

includes = {"a.c": '#include "net/v.h"\n' + GUARDED, "late/net/v.h": FINE}
appears("hidden", {**includes, "early/net/w.h": ""}, "-I../early -I../late", {"early/net/v.h": BUG})
appears("hidden-from-nowhere", includes, "-iquote ../early -I../late", {"early/net/v.h": BUG})
appears("hidden-beside", includes, "-isystem ../late", {"net/v.h": BUG})
appears("hidden-system", {"a.c": "#include <stddef.h>\n" + GUARDED}, "-I.", {"build/stddef.h": BUG})
appears("hidden-forced", {"a.c": GUARDED, "late/v.h": FINE}, "-I../late -include v.h", {"build/v.h": BUG})

configured = {"a.c": GUARDED, "a.cfg": "@more.cfg\n", "more.cfg": "-DFINE\n"}
appears("configured", configured, "--config ../a.cfg", {"a.cfg": "-DBUG\n"})
appears("configured-below", configured, "--config=../a.cfg", {"more.cfg": "-DBUG\n"})


def changes_during_scan(name, change):
    """A stand-in for clang makes the change just after the compile."""
    project = make(name, {"a.c": '#include "v.h"\n' + GUARDED, "i/v.h": FINE, "other/v.h": BUG}, "-I../link")
    (project.root / "link").symlink_to("i")
    os.utime(project.root / "other/v.h", (1, 1))
    script = f'{CLANG} "$@" && case "$*" in *-fpass-plugin*) cd .. && rm pending 2>/dev/null && {change};; esac\nexit 0'
    project.write({"clang": f"#!/bin/sh\n{script}\n", "pending": ""})
    (project.root / "clang").chmod(0o755)
    project.scan("--clang", "./clang", status=0)
    assert "reused" not in project.scan("--clang", "./clang"), name


changes_during_scan("renamed", "mv other/v.h i/v.h")
changes_during_scan("renamed-in-front", "mv other/v.h v.h")
changes_during_scan("directory-renamed", "mv i old && mv other i")
changes_during_scan("link-moved", "ln -sfn other link")

# What a wrapper of clang does is out of sight, and --no-cache is the way to recover from that.
for cache in ([], ["--cache-dir", f"{sys.argv[1]}/unseen/kept"]):
    project = make("unseen", {"a.c": GUARDED, "flag": "-DFINE"})
    project.write(
        {"clang": f'#!/bin/sh\ncase "$*" in *-fpass*) set -- $(cat ../flag) "$@";; esac\nexec {CLANG} "$@"\n'}
    )
    (project.root / "clang").chmod(0o755)
    project.scan("--clang", "./clang", *cache, status=0)
    project.write({"flag": "-DBUG"})
    project.scan("--clang", "./clang", *cache, "--no-cache")
    project.scan("--clang", "./clang", *cache)
