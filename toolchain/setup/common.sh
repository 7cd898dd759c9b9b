# shellcheck shell=bash
# What every set-up recipe shares: pins, messages, conda and cargo.

setup_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${RULES_RUST_GPU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rust_gpu}

pin() { sed -n "s/^$1 = \"\(.*\)\"\$/\1/p" "$setup_dir/../pins.bzl"; }

say() { echo "rules_rust_gpu: $*" >&2; }

die() {
  say "error: $*"
  exit 1
}

# require PROGRAM REMEDY
require() { command -v "$1" >/dev/null || die "\`$1\` is not on PATH. $2"; }

# component NAME: installs it if need be, and prints its directory.
component() { "$setup_dir/install" "$1"; }

# conda_install PREFIX PACKAGE...
conda_install() {
  require micromamba "Install it, as https://mamba.readthedocs.io describes, and run this again."
  local prefix=$1
  shift
  rm -rf "$prefix"
  micromamba create --yes --quiet --root-prefix "$cache/conda" --prefix "$prefix" \
    --override-channels --channel conda-forge "$@"
}

# Downloads into the working directory. Package lists of its own need no root, and cannot be stale.
# download_debs PACKAGE=VERSION...
download_debs() {
  command -v apt-get >/dev/null || return
  local options=(-qq -o "Dir::State::Lists=$PWD/apt" -o "Dir::Cache=$PWD/apt" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p apt/partial
  apt-get "${options[@]}" update 2>/dev/null || true
  apt-get "${options[@]}" download "$@" 2>/dev/null
}

# check_sha256 FILE HASH
check_sha256() {
  local actual
  actual=$(sha256sum <"$1")
  [[ ${actual%% *} == "$2" ]] || die "$1 has SHA-256 ${actual%% *}, but the pin is $2."
}

# Downloads honour the user's Cargo configuration, which may name a mirror.
# vendor_dependencies HOST MANIFEST DIRECTORY [FLAG...]
vendor_dependencies() {
  RUSTC=$1/bin/rustc RUSTC_BOOTSTRAP=1 "$1/bin/cargo" vendor --quiet --versioned-dirs \
    --respect-source-config --manifest-path "$2" "$3" "${@:4}" >/dev/null
}

# Leaves a published crate's source in DIRECTORY.
# fetch_crate HOST NAME VERSION DIRECTORY
fetch_crate() {
  local scratch=$4.fetch
  rm -rf "$scratch" "$4"
  mkdir -p "$scratch"
  printf '[package]\nname = "fetch"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[workspace]\n[dependencies]\n%s = { version = "=%s", default-features = false }\n' \
    "$2" "$3" >"$scratch/Cargo.toml"
  vendor_dependencies "$1" "$scratch/Cargo.toml" "$scratch/vendor"
  mv "$scratch/vendor/$2-$3" "$4"
  rm -rf "$scratch"
}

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

# Leaves WORK/librustc_codegen_spirv.so.
# build_backend HOST WORK VERSION [NAME=VALUE...]
build_backend() {
  if [[ ! -e $2/prepared ]]; then
    fetch_crate "$1" rustc_codegen_spirv "$3" "$2/source"
    vendor_dependencies "$1" "$2/source/Cargo.toml" "$2/vendor" --locked
    touch "$2/prepared"
  fi
  build_with_cargo "$1" "$2" "$2/source/Cargo.toml" 105 "${@:4}" \
    -- --locked --no-default-features --features use-installed-tools,skip-toolchain-check
  cp "$2/target/$(pin HOST_TRIPLE)/release/librustc_codegen_spirv.so" "$2"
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
