# shellcheck shell=bash
# The solver is linked in, and LLVM comes from the host.
# RUN: bash -eu %s
readelf -d "$PLUGIN" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | not grep -vE '^(libstdc\+\+|libgcc_s|libm|libc|ld-linux.*)\.so'
grep -q boolector_sat "$PLUGIN"
