# shellcheck shell=bash disable=SC2154
# What the benchmark compares with: `rustc_codegen_spirv` as it ships. Its default features compile
# SPIRV-Tools into it. It runs in the front end's rustc.

# shellcheck source=toolchain/setup/cargo_build.sh
source "$setup_dir/cargo_build.sh"

build() {
  local host sysroot work=$1.work
  host=$(component host)
  sysroot=$(component rustc-dev)
  say "building rust-gpu with its own SPIRV-Tools, once for this machine (about 14 minutes on 2 cores; resumes if interrupted)"
  if [[ ! -e $work/prepared ]]; then
    fetch_crate "$host" rustc_codegen_spirv "$(pin FRONT_END)" "$work/source"
    vendor_dependencies "$host" "$work/source/Cargo.toml" "$work/vendor" --locked
    mkdir -p "$work/link"
    cp -L "$host/lib/libstdc++.so.6" "$work/link/libstdc++.so"
    touch "$work/prepared"
  fi
  build_with_cargo "$host" "$work" "$work/source/Cargo.toml" 105 \
    SETUP_SYSROOT="$sysroot" SETUP_TARGET_FLAGS="-Clink-arg=-L$work/link" \
    -- --locked --features skip-toolchain-check

  mkdir -p "$1/lib"
  cp "$work/target/$(pin HOST_TRIPLE)/release/librustc_codegen_spirv.so" "$1/lib"
  cp "$work/link/libstdc++.so" "$1/lib/libstdc++.so.6"
  rm -rf "$work"
}
