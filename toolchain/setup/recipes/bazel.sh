# shellcheck shell=bash disable=SC2034
# Bazel and its Java runtime.
pins=(BAZEL)

build() {
  say "installing Bazel $(pin BAZEL) (under a minute)"
  conda_install "$1" "bazel=$(pin BAZEL)"
}
