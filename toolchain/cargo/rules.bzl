"""The rules that generated BUILD files load. Not for use elsewhere."""

load("//rules/private:build_script.bzl", "host_build_script_run", "shader_build_script_run")
load("//rules/private:cargo_package.bzl", "cargo_package")
load("//rules/private:host.bzl", "host_binary", "host_group", "host_library")
load("//rules/private:shader_library.bzl", "cargo_shader_library")

rules = struct(
    cargo_package = cargo_package,
    host_binary = host_binary,
    host_build_script_run = host_build_script_run,
    host_group = host_group,
    host_library = host_library,
    shader_build_script_run = shader_build_script_run,
    shader_library = cargo_shader_library,
)
