# shellcheck shell=bash disable=SC2154
# For ./x: builds a tree that is laid out as it is installed, and installs or packages that.

# Sets stage and version.
build() {
  stage=$target/llvm-$llvm
  export "STACK_LLVM_CONFIG_$llvm=$llvm_config"
  # llvm-sys and llvm-plugin look here. For LLVM 16 to 18 their names end in 0, and later in 1.
  export "LLVM_SYS_$llvm$((llvm > 18))_PREFIX=$(dirname "$llvm_bin")"
  cargo build --locked --release --workspace --features "stack/llvm$llvm"

  local share=$stage/share name program file
  place 644 "$target/release/libstack.so" "$stage/lib/libstack.so"
  for name in stack-scan stack-equiv; do
    program=$stage/bin/$name
    place 755 "$target/release/$name" "$program"
    place 644 <("$program" generate man) "$share/man/man1/$name.1"
    place 644 <("$program" generate bash) "$share/bash-completion/completions/$name"
    place 644 <("$program" generate zsh) "$share/zsh/site-functions/_$name"
    place 644 <("$program" generate fish) "$share/fish/vendor_completions.d/$name.fish"
  done
  for file in project/include/*/*.h project/include/*/*/*.h; do
    place 644 "$file" "$share/stack/${file#project/}"
  done
  for file in cmake/*.cmake; do
    place 644 "$file" "$stage/lib/cmake/Stack/${file##*/}"
  done
  version=$("$stage/bin/stack-scan" --version | cut -d' ' -f2)
  place 644 <(sed "s/@VERSION@/$version/" cmake/StackConfigVersion.cmake.in) "$stage/lib/cmake/Stack/StackConfigVersion.cmake"
  if [[ Cargo.lock -nt $target/notices-$llvm || scripts/notices.sh -nt $target/notices-$llvm ]]; then
    print_notices >"$target/notices.new"
    mv "$target/notices.new" "$target/notices-$llvm"
  fi
  place 644 "$target/notices-$llvm" "$share/doc/stack/THIRD-PARTY-NOTICES"
  for file in README.md docs/*.md integrations/*; do
    [[ $file == */stack.ini ]] || place 644 "$file" "$share/doc/stack/$file"
  done
  place 644 <(sed -E "s/(clang\+*)-19/\1-$llvm/g" integrations/stack.ini) "$share/doc/stack/integrations/stack.ini"
}

# Copies a file with this mode. A running compiler keeps the old one, and an equal one keeps its date.
place() {
  mkdir -p "$(dirname "$3")"
  cat "$2" >"$3.new"
  chmod "$1" "$3.new"
  if cmp -s "$3.new" "$3"; then rm "$3.new"; else mv "$3.new" "$3"; fi
}

install_to() {
  local file
  while IFS= read -r -d '' file; do
    place "$(stat -c %a "$stage/$file")" "$stage/$file" "$1/$file"
  done < <(find "$stage" -type f -printf '%P\0')
  echo "x: installed Stack for clang $llvm in $1"
}

package() {
  local name tree output=$target/dist
  name=stack-$version-llvm$llvm-$(uname -m)
  tree=$(mktemp -d)
  mkdir -p "$output" "$tree/deb/DEBIAN"
  umask 022
  install_to "$tree/$name" >/dev/null
  tar -C "$tree" --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"

  mv "$tree/$name" "$tree/deb/usr"
  mv "$tree/deb/usr/share/zsh/"{site-functions,vendor-completions}
  mkdir "$tree/deb/usr/share/doc/stack-llvm$llvm"
  cp "$tree/deb/usr/share/doc/"{stack/THIRD-PARTY-NOTICES,"stack-llvm$llvm/copyright"}
  gzip -9n "$tree/deb/usr/share/man/man1/"*.1
  cat >"$tree/deb/DEBIAN/control" <<END
Package: stack-llvm$llvm
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: Stack maintainers
Depends: clang-$llvm, libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libstdc++6, libgcc-s1
Provides: stack-checker
Conflicts: stack-checker
Replaces: stack-checker
Section: devel
Priority: optional
Description: find the C and C++ checks that compilers delete
 A clang plugin, and the stack-scan command for whole projects, that report
 code which is dead or simpler only because undefined behavior is ruled out.
 The stack-equiv command proves that a function does the same after
 optimisation or an edit, and names the assumptions that this relies on.
END
  chmod -R go=rX "$tree/deb"
  dpkg-deb --root-owner-group --build "$tree/deb" "$output" >/dev/null
  rm -r "$tree"
  ls "$output/$name.tar.gz" "$output/stack-llvm${llvm}_${version}_"*.deb
}
