"""Compiles a crate with stock rustc, for the execution platform."""

load("//rules/private:crate.bzl", "crate_info", "display_label", "merge_crate_infos")
load("//rules/private:toolchain_types.bzl", "HOST")
load(":rustc.bzl", "directory_of", "run_rustc")

visibility("//...")

def compile_host_library(ctx, crate, crate_type, opt_level):
    """Compiles an rlib or a proc macro.

    Args:
        ctx: The context of a rule with the host toolchain.
        crate: What `new_crate` returned.
        crate_type: "rlib" or "proc-macro".
        opt_level: From 0 to 3.

    Returns:
        A `CrateInfo`.
    """
    output = ctx.actions.declare_file("lib%s.%s" % (crate.id, "rlib" if crate_type == "rlib" else "so"))
    _compile(ctx, crate, crate_type, opt_level, output, ctx.actions.args(), [])
    return crate_info(crate, output, crate_type)

def compile_host_program(ctx, crate, crate_type, opt_level):
    """Compiles and links a program, named as the target is.

    Args:
        ctx: The context of a rule with the host toolchain.
        crate: What `new_crate` returned.
        crate_type: "bin" or "test".
        opt_level: From 0 to 3.

    Returns:
        struct(executable, shared_libraries). The program loads the libraries from a directory beside it.
    """
    executable = ctx.actions.declare_file(ctx.label.name)
    native_libraries = merge_crate_infos(crate.deps).native_libraries.to_list()
    flags = ctx.actions.args().add_all(ctx.toolchains[HOST].rust.program_flags)
    flags.add_all(native_libraries, map_each = directory_of, format_each = "-Clink-arg=-L%s", uniquify = True)
    flags.add_all(["-Clink-arg=-l:" + library.basename for library in native_libraries])

    shared_libraries = []
    for library in [library for library in native_libraries if library.extension not in ["a", "o"]]:
        shared_libraries.append(ctx.actions.declare_file("%s.libs/%s" % (ctx.label.name, library.basename)))
        ctx.actions.symlink(output = shared_libraries[-1], target_file = library)
    if shared_libraries:
        flags.add_all(["-Clink-arg=--disable-new-dtags", "-Clink-arg=-rpath=$ORIGIN/%s.libs" % executable.basename])

    _compile(ctx, crate, crate_type, opt_level, executable, flags, native_libraries)
    return struct(executable = executable, shared_libraries = shared_libraries)

def _compile(ctx, crate, crate_type, opt_level, output, flags, native_libraries):
    for extern in merge_crate_infos(crate.deps).externs:
        if extern.for_spirv:
            fail("%s is compiled for SPIR-V here, so a host crate cannot use it" % display_label(extern.owner))
    rust = ctx.toolchains[HOST].rust
    links = crate_type != "rlib"
    flags.add_all(rust.flags + ["-Copt-level=%d" % opt_level, "-Cembed-bitcode=no"])
    if crate_type != "test":
        flags.add("-Cdebug-assertions=off")
    if links:
        flags.add_all(rust.link_flags + ["-Cstrip=debuginfo"])
    run_rustc(
        ctx,
        crate,
        rustc = rust.rustc,
        crate_type = crate_type,
        options = ctx.actions.args().add(output, format = "--emit=link=%s"),
        flags = flags,
        inputs = [rust.files] + ([rust.link_files, depset(native_libraries)] if links else []),
        outputs = [output],
        mnemonic = "HostRustCompile",
        progress_message = "Compiling host crate %{label}",
    )

def lint_host_crate(ctx, crate, crate_type):
    """Runs clippy, with warnings as errors.

    Args:
        ctx: The context of a rule with the host toolchain.
        crate: What `new_crate` returned.
        crate_type: rustc's `--crate-type`, or "test".

    Returns:
        The files of the output group `clippy`.
    """
    if crate.package:
        return []
    host = ctx.toolchains[HOST]
    output = ctx.actions.declare_file(ctx.label.name + ".clippy")
    run_rustc(
        ctx,
        crate,
        rustc = host.clippy,
        crate_type = crate_type,
        # Clippy would look in the package's directory, which a crate of generated sources does not have.
        options = ctx.actions.args().add(output, format = "--emit=metadata=%s").add("--env=CLIPPY_CONF_DIR=."),
        flags = ctx.actions.args().add_all(host.rust.flags + ["-Dwarnings"]),
        inputs = [host.rust.files],
        outputs = [output],
        mnemonic = "HostRustClippy",
        progress_message = "Linting %{label}",
    )
    return [output]
