# shellcheck shell=bash
# Bazel and its Java runtime.

build() {
  say "installing Bazel $(pin BAZEL) (under a minute)"
  conda_install "$1" "bazel=$(pin BAZEL)"
}
