# shellcheck shell=bash
# A plugin for another LLVM warns once, and the compile succeeds with the same object.
# REQUIRES: other-versions
# RUN: bash -eu %s %t
mkdir -p "$1" && cd "$1" || exit
"$CLANG" -O2 -Rpass='^stack$' -c "$PROJECT/examples/poll.c" -o plain.o
for other in "$STAGE"/../llvm-*; do
  [[ ${other##*-} != "$LLVM" ]] || continue
  plugin=$other/lib/libstack.so
  "$CLANG" -O2 -Werror -fplugin="$plugin" -fpass-plugin="$plugin" -Rpass='^stack$' -c "$PROJECT/examples/poll.c" -o loaded.o 2>log
  echo "warning: libstack.so was built for LLVM ${other##*-}, but is loaded into LLVM $LLVM; nothing is checked" | diff - log
  cmp plain.o loaded.o
done
