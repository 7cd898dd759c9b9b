# shellcheck shell=bash
# The linters that do not come with Rust.

build() {
  say "installing buildifier and shellcheck (a few seconds)"
  conda_install "$1" "buildifier=$(pin BUILDIFIER)" "shellcheck=$(pin SHELLCHECK)"
}
