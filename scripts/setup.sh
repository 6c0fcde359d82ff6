# shellcheck shell=bash disable=SC2034,SC2154
# For ./x: chooses an LLVM, and installs or names what is missing.
# Sets llvm, llvm_config and clang, and for tests lit.

has() { command -v "$1" >/dev/null; }
major() { "$@" 2>/dev/null | sed -nE '1s/^([0-9]+).*/\1/p' || true; }
apt_offers() { [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

update_apt() {
  [[ ${apt_is_updated:-} ]] || as_root apt-get update -qq
  apt_is_updated=1
}

choose_llvm() {
  local version
  version=$(major clang -dumpversion)
  if is_supported "$version"; then
    llvm=$version && return
  fi
  for llvm in "${versions[@]}"; do
    has "clang-$llvm" && return
  done
  can_install || fail "install clang and LLVM's development files, in a version from $supported"
  update_apt
  # The manual's figures are for 19.
  for llvm in 19 "${versions[@]}"; do
    apt_offers "clang-$llvm" && return
  done
  fail "this system's packages have no clang from $supported; see https://apt.llvm.org"
}

# Prints the path of the first of these commands whose version is the chosen one.
find_tool() {
  local flag=$1 tool
  for tool in "${@:2}"; do
    [[ $(major "$tool" "$flag") == "$llvm" ]] && command -v "$tool" && return
  done
  true
}

find_tools() {
  llvm_config=$(find_tool --version "llvm-config-$llvm" llvm-config)
  llvm_bin=$("${llvm_config:-false}" --bindir || echo /nonexistent)
  clang=$(find_tool -dumpversion "clang-$llvm" "$llvm_bin/clang" clang)
  local candidate
  lit=
  for candidate in "$llvm_bin/../build/utils/lit/lit.py" "$llvm_bin/lit" /usr/lib/llvm-*/build/utils/lit/lit.py; do
    [[ -f $candidate ]] && lit=$candidate && return
  done
  [[ $(head -c 200 "$(command -v lit)" 2>/dev/null) == '#!'*python* ]] && lit=$(command -v lit)
  true
}

# Each adds a package to its list unless the command that follows succeeds.
need() { "${@:2}" || needed+=("$1"); }
want() { "${@:2}" || wanted+=("$1"); }
has_sanitizers() { [[ $clang && $(find "$("$clang" -print-resource-dir)/lib/" -name 'libclang_rt.asan*' 2>/dev/null) ]]; }
has_filecheck() { [[ $lit ]] && [[ -x $llvm_bin/FileCheck || -x $llvm_bin/../libexec/llvm/FileCheck ]]; }

# The command cannot run without what is needed. Without what is wanted, some tests are skipped.
list_missing() {
  local tool
  needed=() wanted=()
  find_tools
  need g++ has c++
  need binutils has objcopy
  need "clang-$llvm" test -n "$clang"
  need "llvm-$llvm-dev" test -f "$("${llvm_config:-false}" --includedir || true)/llvm/IR/Module.h"
  case $1 in
    test)
      need python3 has python3
      need "llvm-$llvm-tools" has_filecheck
      [[ $clang && $clang != /usr/bin/* ]] || want "libclang-rt-$llvm-dev" has_sanitizers
      for tool in git cmake make meson ccache parallel rsync vim csmith z3 pre-commit; do want $tool has $tool; done
      want neovim has nvim
      want libtool-bin has libtool
      want ninja-build has ninja
      want "clang-tools-$llvm" test -x "$llvm_bin/clang-scan-deps"
      want libcsmith-dev test -d /usr/include/csmith
      # Ubuntu has Chromium only as a snap.
      grep -qsi ubuntu /etc/os-release || want chromium has chromium
      # Installing sshd starts it, which nobody expects of a test command on their own machine.
      [[ -z ${CI:-} ]] || want openssh-server test -x /usr/sbin/sshd
      # The cross compilers take gigabytes.
      if [[ ${CI:-} ]]; then
        want gcc-avr has avr-gcc
        want avr-libc test -d /usr/lib/avr/include
        want gcc-arm-none-eabi has arm-none-eabi-gcc
        want libnewlib-arm-none-eabi test -d /usr/include/newlib
        want libstdc++-arm-none-eabi-dev test -d /usr/include/newlib/c++
      fi
      # Each version of libc++ removes the others.
      [[ -z ${CI:-} ]] || want "libc++-$llvm-dev" test -d "$llvm_bin/../include/c++/v1"
      ;;
    bench) for tool in python3 cppcheck bear bison flex make bzip2; do need $tool has $tool; done ;;
    survey) need python3 has python3 && need bear has bear && need dpkg-dev has dpkg-source ;;
    mutants) need python3 has python3 ;;
    dist) need dpkg has dpkg-deb ;;
  esac
}

can_install() { has apt-get && [[ -z ${STACK_NO_INSTALL:-} ]] && { ((EUID == 0)) || has sudo; }; }

set_up() {
  has cargo || fail "install Rust 1.88 or later; see https://rustup.rs"
  [[ $llvm ]] || choose_llvm
  list_missing "$1"
  if ((${#needed[@]} + ${#wanted[@]})) && can_install; then
    echo "x: installing" "${needed[@]}" "${wanted[@]}" >&2
    update_apt
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      "${needed[@]}" "${wanted[@]}" >/dev/null
    list_missing "$1"
  fi
  ((${#needed[@]} == 0)) || fail "install these packages (by Debian's names), and try again: ${needed[*]}"
  ((${#wanted[@]} == 0)) || echo "x: some tests are skipped without these packages: ${wanted[*]}" >&2
  if [[ $1 == test ]] && ! { cargo fmt --version && cargo clippy --version; } &>/dev/null; then
    rustup component add rustfmt clippy || fail "install rustfmt and clippy"
  fi
}
