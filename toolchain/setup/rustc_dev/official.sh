# shellcheck shell=bash disable=SC2154
# Rust's official `rustc` and `rustc-dev`.

# install_official DIRECTORY SCRATCH
install_official() {
  local host triple libraries
  host=$(component host)
  triple=$(pin HOST_TRIPLE)
  libraries=$1/lib/rustlib/$triple/lib
  require xz "Install xz-utils."
  rm -rf "$2"
  mkdir -p "$1/bin" "$2"
  say "downloading Rust's official rustc and rustc-dev"
  unpack_official rustc "$(pin RUSTC_SHA256)" "$2"
  unpack_official rustc-dev "$(pin RUSTC_DEV_SHA256)" "$2"

  mv "$2/rustc-dev/lib" "$1"
  mv "$2/rustc/bin/rustc" "$1/bin/rustc-main"
  cp "$host/lib/rustlib/$triple/lib"/{*.rlib,*.rmeta,libstd-*.so} "$host/lib/libz.so.1" "$libraries"
  # The driver and LLVM.
  mv -f "$2"/rustc/lib/*.so* "$libraries"
  smoke_test "$host" "$1" "$2"
}

# Leaves a component's files in DIRECTORY/COMPONENT.
# unpack_official COMPONENT SHA256 DIRECTORY
unpack_official() {
  local stem
  stem=$1-$(pin RUST)-$(pin HOST_TRIPLE)
  download_from_rust "$(pin RUST_RELEASE_DATE)/$stem.tar.xz" "$3"
  check_sha256 "$3/$stem.tar.xz" "$2"
  tar --extract --no-same-owner --file "$3/$stem.tar.xz" --directory "$3" --strip-components=1 "$stem/$1"
  rm "$3/$stem.tar.xz"
}

# Does what a front end needs: the stock rustc compiles a backend against the sysroot, and the sysroot's rustc loads it.
# smoke_test HOST SYSROOT SCRATCH
smoke_test() {
  local triple
  triple=$(pin HOST_TRIPLE)
  env -i PATH=/usr/bin:/bin RUSTC_BOOTSTRAP=1 SETUP_HOST="$1" SETUP_SYSROOT="$2" SETUP_WORK="$3" SETUP_TRIPLE="$triple" \
    "$setup_dir/rustc" "$setup_dir/rustc_dev/smoke_test.rs" --edition=2024 --crate-type=dylib -o "$3/backend.so" ||
    die "the official rustc-dev fails its smoke test: Rust $(pin RUST) cannot compile against it."
  [[ $(env -i RUSTC_BOOTSTRAP=1 LD_LIBRARY_PATH="$2/lib/rustlib/$triple/lib:$1/lib" "$2/bin/rustc-main" \
    "-Zcodegen-backend=$3/backend.so" - </dev/null) == "$(pin RUST) "* ]] ||
    die "the official rustc fails its smoke test: it does not load a backend."
}
