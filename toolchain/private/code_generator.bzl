"""Builds what links against rustc's libraries: a code generator, and the program that loads it."""

load("//rules/private:crate.bzl", "CRATE_ATTRS", "crate_from_attributes")
load("//rules/private:providers.bzl", "CrateInfo")
load("//rules/private:toolchain_types.bzl", "HOST")
load("//rules/private/actions:rustc.bzl", "run_rustc")

visibility("//...")

_ATTRS = CRATE_ATTRS | {"_sysroot": attr.label(default = "@rust_gpu_rustc_dev//:sysroot")}

def _sysroot_flag(ctx):
    return "--sysroot=" + ctx.attr._sysroot.label.workspace_root

def _compile(ctx, crate, crate_type, output, progress_message, flags = [], objects = []):
    rust = ctx.toolchains[HOST].rust

    # A panic passes through rustc's frames and ours, so both must use the one shared unwinder.
    link_flags = [flag for flag in rust.link_flags if not flag.endswith("/unwind")]
    args = ctx.actions.args().add_all([_sysroot_flag(ctx), "-Cprefer-dynamic", "-Copt-level=2", "-Cembed-bitcode=no", "-Cstrip=debuginfo"])
    run_rustc(
        ctx,
        crate,
        rustc = rust.rustc,
        crate_type = crate_type,
        options = ctx.actions.args().add(output, format = "--emit=link=%s"),
        flags = args.add_all(link_flags + flags).add_all(objects, format_each = "-Clink-arg=%s"),
        inputs = [rust.files, rust.link_files, ctx.attr._sysroot.files, depset(objects)],
        outputs = [output],
        mnemonic = "HostRustCompile",
        progress_message = progress_message,
    )

def _code_generator_impl(ctx):
    crate, host = crate_from_attributes(ctx, ctx.attr.deps), ctx.toolchains[HOST]
    library, linted = ctx.actions.declare_file("lib%s.so" % crate.name), ctx.actions.declare_file(crate.name + ".clippy")
    _compile(ctx, crate, "cdylib", library, "Compiling the front end")
    run_rustc(
        ctx,
        crate,
        rustc = host.clippy,
        crate_type = "cdylib",
        options = ctx.actions.args().add(linted, format = "--emit=metadata=%s").add("--env=CLIPPY_CONF_DIR=."),
        flags = ctx.actions.args().add_all([_sysroot_flag(ctx), "-Dwarnings"]),
        inputs = [host.rust.files, ctx.attr._sysroot.files],
        outputs = [linted],
        mnemonic = "HostRustClippy",
        progress_message = "Linting %{label}",
    )
    return [DefaultInfo(files = depset([library])), OutputGroupInfo(clippy = [linted])]

code_generator = rule(
    _code_generator_impl,
    attrs = _ATTRS | {"deps": attr.label_list(providers = [CrateInfo], cfg = "exec")},
    toolchains = [HOST],
)

def _compiler_driver_impl(ctx):
    program = ctx.actions.declare_file(ctx.label.name)

    # rustc's libraries may use more of the machine's glibc than the one that we link against has.
    flags = ctx.toolchains[HOST].rust.program_flags + ["-Clink-arg=--allow-shlib-undefined"]
    _compile(ctx, crate_from_attributes(ctx, []), "bin", program, "Linking rustc", flags, [ctx.file.allocator])
    return [DefaultInfo(files = depset([program]))]

compiler_driver = rule(
    _compiler_driver_impl,
    attrs = _ATTRS | {"allocator": attr.label(doc = "An object that replaces `malloc`.", allow_single_file = [".o"], mandatory = True)},
    toolchains = [HOST],
)
