# shellcheck shell=bash disable=SC2154
# `bin/rustc-main`, and in `lib/rustlib/TRIPLE/lib` the libraries that it loads and the crates that a front end
# links against. They are Rust's official ones, or failing that, built here.

# shellcheck source=toolchain/setup/rustc_dev/official.sh
source "$setup_dir/rustc_dev/official.sh"
# shellcheck source=toolchain/setup/rustc_dev/from_source.sh
source "$setup_dir/rustc_dev/from_source.sh"

build() {
  local status
  # In a condition, a subshell would carry on after a failed command.
  set +e
  (
    set -e
    install_official "$1" "$1.download"
  )
  status=$?
  set -e
  rm -rf "$1.download"
  if ((status)); then
    say "carrying on without the official rustc-dev"
    rm -rf "$1"
    build_from_source "$1"
  fi
}
