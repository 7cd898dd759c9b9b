# shellcheck shell=bash disable=SC2034
# The files that turn Rust into raw SPIR-V: rustc and `rustc_codegen_spirv`, unmodified.
pins=(RUST RUST_COMMIT GCC GLIBC FRONT_END HOST_RECIPE RUSTC_DEV_RECIPE FRONT_END_RECIPE)

build() {
  local host sysroot work=$1.work triple
  host=$(component host)
  sysroot=$(component rustc-dev)
  triple=$(pin HOST_TRIPLE)
  say "building the rust-gpu front end, once for this machine (about 4 minutes on 2 cores)"
  build_backend "$host" "$work" "$(pin FRONT_END)" SETUP_SYSROOT="$sysroot"

  mkdir -p "$1/bin" "$1/lib"
  cp "$sysroot/bin/rustc-main" "$1/bin"
  cp "$sysroot/lib/rustlib/$triple/lib"/{librustc_driver*.so,libstd-*.so} "$host/link/libgcc_s.so.1" \
    "$work/librustc_codegen_spirv.so" "$1/lib"
  # Only a compiler reads `.rustc`, and in the backend it holds a hash that depends on the build directory.
  "$host/lib/rustlib/$triple/bin/llvm-strip" --strip-unneeded --remove-section=.rustc "$1"/bin/* "$1"/lib/lib{rustc,std}*
  rm -rf "$work"
}
