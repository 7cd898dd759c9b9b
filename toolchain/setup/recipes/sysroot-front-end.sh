# shellcheck shell=bash disable=SC2034,SC2154
# A front end for a Rust of the user's that has rustc-dev, in the layout of `front-end`.
# It takes RULES_RUST_GPU_SYSROOT and RULES_RUST_GPU_FRONT_END_VERSION.
sysroot=${RULES_RUST_GPU_SYSROOT:?}
version=${RULES_RUST_GPU_FRONT_END_VERSION:?}
identity="$sysroot $version $("$sysroot/bin/rustc" -vV)"

# shellcheck source=toolchain/setup/cargo_build.sh
source "$setup_dir/cargo_build.sh"

build() {
  local host work=$1.work library
  host=$(component host)
  say "building rustc_codegen_spirv $version for $sysroot, once (about 4 minutes on 2 cores)"
  build_backend "$host" "$work" "$version" SETUP_SYSROOT="$sysroot" SETUP_RUSTC="$sysroot/bin/rustc"

  mkdir -p "$1/bin" "$1/lib"
  cp "$work/librustc_codegen_spirv.so" "$host/link/libgcc_s.so.1" "$host/lib/libz.so.1" "$1/lib"
  mv "$work/licenses" "$1"
  # The backend has to run in the driver that it was linked against. A rustc-dev built apart brings its own.
  if [[ -e $sysroot/bin/rustc-main ]]; then cp "$sysroot/bin/rustc-main" "$1/bin"; else cp "$sysroot/bin/rustc" "$1/bin/rustc-main"; fi
  for library in "$sysroot"/lib{,"/rustlib/$(pin HOST_TRIPLE)/lib"}/{libLLVM.so*,librustc_driver*.so,libstd-*.so}; do
    if [[ -e $library ]]; then ln -sf "$library" "$1/lib"; fi
  done
  rm -rf "$work"
}
