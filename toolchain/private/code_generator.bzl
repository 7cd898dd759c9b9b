"""Builds a library that rustc loads as its code generator."""

load("//rules/private:crate.bzl", "CRATE_ATTRS", "crate_from_attributes")
load("//rules/private:providers.bzl", "CrateInfo")
load("//rules/private:toolchain_types.bzl", "HOST")
load("//rules/private/actions:rustc.bzl", "run_rustc")

visibility("//...")

def _code_generator_impl(ctx):
    crate, host = crate_from_attributes(ctx, ctx.attr.deps), ctx.toolchains[HOST]
    library, linted = ctx.actions.declare_file("lib%s.so" % crate.name), ctx.actions.declare_file(crate.name + ".clippy")
    sysroot = "--sysroot=" + ctx.attr._sysroot.label.workspace_root

    # A panic passes through rustc's frames and ours, so both must use the one shared unwinder.
    link_flags = [flag for flag in host.rust.link_flags if not flag.endswith("/unwind")]
    run_rustc(
        ctx,
        crate,
        rustc = host.rust.rustc,
        crate_type = "cdylib",
        options = ctx.actions.args().add(library, format = "--emit=link=%s"),
        flags = ctx.actions.args().add_all([sysroot, "-Cprefer-dynamic", "-Copt-level=2", "-Cembed-bitcode=no", "-Cstrip=debuginfo"] + link_flags),
        inputs = [host.rust.files, host.rust.link_files, ctx.attr._sysroot.files],
        outputs = [library],
        mnemonic = "HostRustCompile",
        progress_message = "Compiling the front end",
    )
    run_rustc(
        ctx,
        crate,
        rustc = host.clippy,
        crate_type = "cdylib",
        options = ctx.actions.args().add(linted, format = "--emit=metadata=%s").add("--env=CLIPPY_CONF_DIR=."),
        flags = ctx.actions.args().add_all([sysroot, "-Dwarnings"]),
        inputs = [host.rust.files, ctx.attr._sysroot.files],
        outputs = [linted],
        mnemonic = "HostRustClippy",
        progress_message = "Linting %{label}",
    )
    return [DefaultInfo(files = depset([library])), OutputGroupInfo(clippy = [linted])]

code_generator = rule(
    _code_generator_impl,
    attrs = CRATE_ATTRS | {
        "deps": attr.label_list(providers = [CrateInfo], cfg = "exec"),
        "_sysroot": attr.label(default = "@rust_gpu_rustc_dev//:sysroot"),
    },
    toolchains = [HOST],
)
