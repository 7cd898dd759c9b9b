# shellcheck shell=bash disable=SC2154
# The files that turn Rust into raw SPIR-V: rustc and `rustc_codegen_spirv`, unmodified.

# shellcheck source=toolchain/setup/cargo_build.sh
source "$setup_dir/cargo_build.sh"

build() {
  local host sysroot work=$1.work triple library
  host=$(component host)
  sysroot=$(component rustc-dev)
  triple=$(pin HOST_TRIPLE)
  say "building the rust-gpu front end, once for this machine (about 4 minutes on 2 cores)"
  build_backend "$host" "$work" "$(pin FRONT_END)" SETUP_SYSROOT="$sysroot"

  mkdir -p "$1/bin" "$1/lib"
  cp "$sysroot/bin/rustc-main" "$1/bin"
  cp "$host/link/libgcc_s.so.1" "$work/librustc_codegen_spirv.so" "$1/lib"
  # Only the official rustc has LLVM.
  for library in "$sysroot/lib/rustlib/$triple/lib"/{librustc_driver*.so,libstd-*.so,libLLVM.so*,libz.so.1}; do
    if [[ -e $library ]]; then cp "$library" "$1/lib"; fi
  done
  mv "$work/licenses" "$1"
  # Only a compiler reads `.rustc`, and in the backend it holds a hash that depends on the build directory.
  "$host/lib/rustlib/$triple/bin/llvm-strip" --strip-unneeded --remove-section=.rustc "$1"/bin/* "$1"/lib/lib{rustc,std}*
  rm -rf "$work"
}
