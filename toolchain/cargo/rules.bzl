"""The rules that generated BUILD files load. Not for use elsewhere."""

load("//rules/private:build_script.bzl", "build_script_binary", "host_build_script_run", "shader_build_script_run")
load("//rules/private:cargo_package.bzl", "cargo_package")
load("//rules/private:host.bzl", "host_group", "host_library")
load("//rules/private:shader_binary.bzl", "shader_binary")
load("//rules/private:shader_library.bzl", "cargo_shader_library")

_mistake = rule(lambda ctx: fail(ctx.attr.message), doc = "Fails only those who ask for it.", attrs = {"message": attr.string()})

rules = struct(
    build_script_binary = build_script_binary,
    cargo_package = cargo_package,
    host_build_script_run = host_build_script_run,
    host_group = host_group,
    host_library = host_library,
    macro_opt_level = select({Label("//rules/private:optimizes_macros"): 3, "//conditions:default": 0}),
    mistake = _mistake,
    shader_binary = shader_binary,
    shader_build_script_run = shader_build_script_run,
    shader_library = cargo_shader_library,
)
