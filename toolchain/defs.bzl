"""Rules for toolchains of your own: another front end, or a prebuilt linker."""

load("//toolchain/private:front_end_toolchain.bzl", _front_end_toolchain = "front_end_toolchain")
load("//toolchain/private:shader_toolchain.bzl", _shader_toolchain = "shader_toolchain")

front_end_toolchain = _front_end_toolchain
shader_toolchain = _shader_toolchain
