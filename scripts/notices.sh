# shellcheck shell=bash disable=SC2154
# For ./x: gathers the licences of all that is linked into the plugin and the commands.

# Prints a licence's file under a heading. A text that has been printed before is only referred to.
print_licence() {
  local sum
  sum=$(cksum <"$2")
  if [[ ${printed[$sum]:-} ]]; then
    printf '\n--- %s: the same text as %s\n' "$1" "${printed[$sum]}"
  else
    printed[$sum]=$1
    printf '\n--- %s\n\n' "$1"
    cat "$2"
  fi
}

print_notices() {
  local -A printed
  local cargo_flags=(--locked --features "stack/llvm$llvm") host manifests crates name release licence home file
  host=$(rustc -vV | sed -n 's/^host: //p')
  manifests=$(cargo metadata "${cargo_flags[@]}" --format-version 1 --filter-platform "$host" |
    grep -oE '"manifest_path":"[^"]*"' | cut -d'"' -f4)
  # Stack's own crates have their directory after their version.
  crates=$(cargo tree "${cargo_flags[@]}" --workspace --edges normal,no-proc-macro --prefix none --no-dedupe \
    --format '{p} {l}' | grep -vE '^$|^\S+ \S+ \(' | LC_ALL=C sort -u)

  echo "Stack's plugin and commands contain the following software."
  echo "Boolector comes with the crate boolector-sys, and its SAT solver CaDiCaL with the crate cadical."
  while read -r name release licence; do
    home=$(dirname "$(grep -m1 -F -e "/$name-${release#v}/Cargo.toml" -e "/$name/Cargo.toml" <<<"$manifests")")
    printf '\n=== %s %s (%s)\n' "$name" "${release#v}" "$licence"
    sed -nE '/^\[package\]/,/^\[/{/^authors = \[$/,/^\]/p;/^(authors = \[.|repository)/p}' "$home/Cargo.toml"
    while IFS= read -r file; do
      print_licence "$name/$file" "$home/$file"
    done < <(find "$home" -maxdepth 3 -type f -regextype posix-extended \
      -iregex '.*/((un)?licen[cs]e|copying|copyright|notice|authors)[^/]*' ! -name '*.rs' -printf '%P\n' | LC_ALL=C sort)
  done <<<"$crates"

  printf '\n=== The Rust standard library, of %s (MIT OR Apache-2.0)\n' "$(rustc --version)"
  echo "Copyright The Rust Project Contributors. Both licences' texts are above."
  printf '\n=== Inline code from the headers of LLVM %s (Apache-2.0 WITH LLVM-exception)\n' "$llvm"
  echo "LLVM itself is not contained: the plugin uses that of the compiler which loads it."
}
