# shellcheck shell=bash
# What every set-up recipe shares: pins, messages and downloads. None of it decides what a component holds.

setup_dir=$(cd "${BASH_SOURCE[0]%common.sh}." && pwd)
cache=${RULES_RUST_GPU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rust_gpu}

declare -A pinned
while IFS='"' read -r key value _; do
  if [[ $key == [A-Z]*' = ' ]]; then pinned[${key% = }]=$value; fi
done <"$setup_dir/../pins.bzl"

pin() { echo "${pinned[$1]}"; }

say() { echo "rules_rust_gpu: $*" >&2; }

die() {
  say "error: $*"
  exit 1
}

# require PROGRAM REMEDY
require() { command -v "$1" >/dev/null || die "\`$1\` is not on PATH. $2"; }

# component NAME: installs it if need be, and prints its directory.
component() { "$setup_dir/install" "$1"; }

# Its installer's default place is often not on PATH, and its shell hook exports only MAMBA_EXE.
mamba() {
  local program
  for program in micromamba "${MAMBA_EXE:-}" "${HOME:-}/.local/bin/micromamba"; do
    if command -v "$program" >/dev/null; then
      "$program" "$@" --root-prefix "$cache/conda"
      return
    fi
  done
  require micromamba "Install it, as https://mamba.readthedocs.io describes, and run this again."
}

# conda_create PREFIX SPECIFICATION...
conda_create() { mamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"; }

# Prints an environment's packages, as a lock holds them.
conda_packages() {
  mamba list --prefix "$1" --explicit --sha256 |
    sed -nE 's,.*/([^/]+)-([^-]+)-([^-]+)\.(conda|tar\.bz2)#(sha256:)?([0-9a-f]{64})$,\1=\2=\3[sha256=\6],p' | LC_ALL=C sort
}

# Installs the component's lock, which has to hold the packages named, and keeps their licences in PREFIX/licenses.
# conda_install PREFIX NAME[=VERSION]...
conda_install() {
  local prefix=$1 lock=$setup_dir/locks/${name:?}.txt remedy="Run \`toolchain/setup/lock $name\`." packages package
  mamba info >/dev/null
  [[ -f $lock ]] || die "$name has no lock. $remedy"
  mapfile -t packages <"$lock"
  for package in "${@:2}"; do
    [[ " ${packages[*]}" == *" $package"[=.]* ]] || die "the lock of $name lacks $package. $remedy"
  done
  rm -rf "$prefix"
  conda_create "$prefix" "${packages[@]}"
  [[ $(conda_packages "$prefix") == "$(<"$lock")" ]] || die "$name needs packages that its lock lacks. $remedy"
  copy_conda_licenses "$prefix"
}

copy_conda_licenses() {
  local package
  mkdir -p "$1/licenses"
  sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$1"/conda-meta/*.json | while read -r package; do
    if [[ -d $package/info/licenses ]]; then cp -rT "$package/info/licenses" "$1/licenses/${package##*/}"; fi
  done
  if [[ -d $1/share/licenses ]]; then cp -rLT "$1/share/licenses" "$1/licenses"; fi
}

# Fails within seconds if the server is out of reach, or stops sending.
# download_from_rust NAME DIRECTORY
download_from_rust() {
  local server=${RULES_RUST_GPU_DIST_SERVER:-${RUSTUP_DIST_SERVER:-https://static.rust-lang.org}}
  [[ $server != off ]] || die "Rust's download server is set to \`off\`, so $1 is not downloaded."
  require curl "Install it, to download $1."
  curl --fail --silent --show-error --location --connect-timeout 5 --speed-limit 1 --speed-time 5 \
    --output "$2/${1##*/}" --url "${server%/}/dist/$1" || die "${server%/}/dist/$1 is out of reach."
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

# The manifest names the licence and the authors, which is all that some crates say.
# copy_crate_licenses DIRECTORY CRATE
copy_crate_licenses() {
  mkdir -p "$1"
  find "$2" -maxdepth 1 -type f -regextype posix-extended \
    -iregex '.*/(Cargo\.toml|(un)?licen[cs]e.*|copy(ing|right).*|notice.*)' -exec cp -t "$1" {} +
}
