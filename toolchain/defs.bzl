"""Rules for toolchains of your own: another front end, or a prebuilt linker."""

load("//toolchain/private:front_end_toolchain.bzl", _front_end_toolchain = "front_end_toolchain")
load("//toolchain/private:prebuilt_linker.bzl", _prebuilt_linker = "prebuilt_linker")
load("//toolchain/private:shader_toolchain.bzl", _shader_toolchain = "shader_toolchain")

front_end_toolchain = _front_end_toolchain
prebuilt_linker = _prebuilt_linker
shader_toolchain = _shader_toolchain
