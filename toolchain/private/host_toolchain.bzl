"""Stock Rust for the execution platform, which compiles proc macros, build scripts and the linker."""

load("//toolchain:pins.bzl", "HOST_TRIPLE")

visibility("//...")

_STOCK_RUST_ATTRS = {
    "_c_runtime": attr.label(default = "@rust_gpu_host//:c_runtime"),
    "_compiler": attr.label(default = "@rust_gpu_host//:compiler"),
    "_rust_lld": attr.label(default = "@rust_gpu_host//:rust_lld", allow_single_file = True),
    "_rustc": attr.label(default = "@rust_gpu_host//:bin/rustc", allow_single_file = True),
    "_std": attr.label(default = "@rust_gpu_host//:std"),
}

def _stock_rust(ctx):
    # Source files' paths are the same in every configuration, so they can be strings.
    directories = {file.dirname: None for file in ctx.files._c_runtime}.keys()
    return struct(
        rustc = ctx.file._rustc,
        files = depset(ctx.files._compiler + ctx.files._std),
        flags = ["--sysroot=" + ctx.file._rustc.owner.workspace_root],
        link_files = depset(ctx.files._c_runtime + [ctx.file._rust_lld]),
        link_flags = [
            "-Clinker=" + ctx.file._rust_lld.path,
            "-Clinker-flavor=ld.lld",
            "-Clink-arg=@%s/common.args" % directories[-1],
        ] + ["-Clink-arg=-L" + directory for directory in directories],
        program_flags = ["-Clink-arg=@%s/program.args" % directories[-1]],
        triple = HOST_TRIPLE,
    )

def _action_helper_impl(ctx):
    rust = _stock_rust(ctx)
    helper = ctx.actions.declare_file(ctx.label.name)
    args = ctx.actions.args().add(ctx.file.crate_root).add("-o", helper)
    args.add_all(["--crate-name=helper", "--edition=2024", "-Copt-level=1", "-Cstrip=symbols", "-Zremap-cwd-prefix=."])
    args.add_all(rust.flags + rust.link_flags + rust.program_flags)
    ctx.actions.run(
        executable = rust.rustc,
        arguments = [args],
        env = {"RUSTC_BOOTSTRAP": "1"},
        inputs = depset(ctx.files.srcs, transitive = [rust.files, rust.link_files]),
        outputs = [helper],
        execution_requirements = {"supports-path-mapping": "1"},
        mnemonic = "HostRustBootstrap",
        progress_message = "Compiling the action helper",
    )
    return [DefaultInfo(executable = helper)]

action_helper = rule(
    _action_helper_impl,
    doc = "Compiles the helper that all other actions run, with a bare rustc call.",
    attrs = _STOCK_RUST_ATTRS | {
        "crate_root": attr.label(allow_single_file = True),
        "srcs": attr.label_list(allow_files = True),
    },
    executable = True,
)

def _host_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        rust = _stock_rust(ctx),
        helper = ctx.executable.helper,
        clippy = ctx.file._clippy,
        # From an output's `short_path` to the file that stands in for it.
        handover = {"../" + file.path.partition("/files/")[2]: file for file in ctx.files._handover},
    )]

host_toolchain = rule(
    _host_toolchain_impl,
    attrs = _STOCK_RUST_ATTRS | {
        "helper": attr.label(executable = True, cfg = "exec"),
        "_clippy": attr.label(default = "@rust_gpu_host//:bin/clippy-driver", allow_single_file = True),
        "_handover": attr.label(default = "@rust_gpu_handover//:all_files"),
    },
)
