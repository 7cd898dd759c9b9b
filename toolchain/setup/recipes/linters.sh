# shellcheck shell=bash disable=SC2034
# The linters that do not come with Rust.
pins=(BUILDIFIER SHELLCHECK)

build() {
  say "installing buildifier and shellcheck (a few seconds)"
  conda_install "$1" "buildifier=$(pin BUILDIFIER)" "shellcheck=$(pin SHELLCHECK)"
}
