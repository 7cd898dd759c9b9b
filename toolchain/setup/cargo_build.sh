# shellcheck shell=bash disable=SC2154
# For the recipes that compile Rust.

# Builds offline from WORK/vendor, blind to the user's environment and Cargo configuration, with
# no path of this machine in the result. Reports progress against the expected number of crates.
# build_with_cargo HOST WORK MANIFEST CRATES [NAME=VALUE...] -- [CARGO FLAG...]
build_with_cargo() {
  local host=$1 work=$2 manifest=$3 expected=$4 variables=() prefix
  shift 4
  while [[ $1 != -- ]]; do
    variables+=("$1")
    shift
  done
  shift
  prefix=$host/bin/x86_64-conda-linux-gnu
  (
    # Cargo reads a configuration from every parent of its working directory.
    cd /
    env -i PATH=/usr/bin:/bin CARGO_HOME="$work/cargo-home" RUSTC="$setup_dir/rustc" RUSTC_BOOTSTRAP=1 \
      SETUP_HOST="$host" SETUP_WORK="$work" SETUP_TRIPLE="$(pin HOST_TRIPLE)" \
      CC="$prefix-gcc" CXX="$prefix-g++" AR="$prefix-ar" CC_SHELL_ESCAPED_FLAGS=1 \
      CFLAGS="'-ffile-prefix-map=$work=/build' '-ffile-prefix-map=$host=/host'" "${variables[@]}" \
      "$host/bin/cargo" build --release --offline --target "$(pin HOST_TRIPLE)" \
      --manifest-path "$manifest" --target-dir "$work/target" \
      --config 'source.crates-io.replace-with="vendor"' --config "source.vendor.directory='$work/vendor'" "$@"
  ) 2>&1 | tee "$work/build.log" | report_progress "$expected" ||
    die "the build failed. Its log, $work/build.log, ends:"$'\n'"$(tail -n 40 "$work/build.log")"
}

# Leaves WORK/librustc_codegen_spirv.so, and WORK/licenses.
# build_backend HOST WORK VERSION [NAME=VALUE...]
build_backend() {
  local crate
  if [[ ! -e $2/prepared ]]; then
    fetch_crate "$1" rustc_codegen_spirv "$3" "$2/source"
    vendor_dependencies "$1" "$2/source/Cargo.toml" "$2/vendor" --locked
    touch "$2/prepared"
  fi
  build_with_cargo "$1" "$2" "$2/source/Cargo.toml" 105 "${@:4}" \
    -- --locked --no-default-features --features use-installed-tools,skip-toolchain-check
  cp "$2/target/$(pin HOST_TRIPLE)/release/librustc_codegen_spirv.so" "$2"
  copy_crate_licenses "$2/licenses/rustc_codegen_spirv" "$2/source"
  for crate in "$2"/vendor/*; do copy_crate_licenses "$2/licenses/${crate##*/}" "$crate"; done
}

report_progress() {
  local started=0 reported=$SECONDS verb crate
  while read -r verb crate _; do
    [[ $verb == Compiling ]] || continue
    started=$((started + 1))
    if ((SECONDS - reported >= 30)); then
      reported=$SECONDS
      say "  $((SECONDS / 60)) min: $crate, crate $started of about $1"
    fi
  done
}
