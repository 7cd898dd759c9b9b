# shellcheck shell=bash
# Near-empty stand-ins for the modules that Bazel's own module depends on, and a `bazelrc` that
# selects them. With these, Bazel needs no module registry.

build() {
  local bazel module
  bazel=$(component bazel)
  mkdir -p "$1"
  echo 'common --lockfile_mode=off' >"$1/bazelrc"
  for module in apple_support buildozer platforms protobuf rules_cc rules_java rules_license rules_python \
    rules_shell zlib; do
    mkdir "$1/$module"
    echo "module(name = \"$module\")" >"$1/$module/MODULE.bazel"
    echo "common \"--override_module=$module=$1/$module\"" >>"$1/bazelrc"
  done

  # Bazel's installation holds the real constraints.
  cp -r "$bazel"/share/bazel/install/*/platforms/{cpu,host,os} "$1/platforms"
  echo 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")' >>"$1/platforms/MODULE.bazel"

  # Every test depends on a package that loads this rule, for a coverage script.
  mkdir "$1/rules_shell/shell"
  touch "$1/rules_shell/shell/BUILD"
  echo 'def sh_binary(name, srcs): native.filegroup(name = name, srcs = srcs)' >"$1/rules_shell/shell/sh_binary.bzl"
}
