# shellcheck shell=bash
# Under both kinds of LTO the bitcode is the same with the plugin, also when it gives verdicts.
# RUN: bash %s %S/../paths/loops.c %S/../policy/attributes.cpp
set -euo pipefail
for source in "$@"; do
  for flags in "-O2 -flto" "-O2 -g -flto=thin"; do
    read -ra command <<<"$CLANG $flags -w -Rpass=^stack$ -c -o -"
    cmp <("${command[@]}" "$source") <("${command[@]}" "$source" -fpass-plugin="$PLUGIN" 2>/dev/null)
  done
done
