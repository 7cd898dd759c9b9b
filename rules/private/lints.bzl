"""Aspects that run clippy and rustfmt on shader crates."""

load("//rules:providers.bzl", "ShaderBinaryInfo", "ShaderLibraryInfo")
load("//rules/private/actions:rustc.bzl", "PATH_MAPPING", "directory_of", "run_rustc")
load("//rules/private/actions:shader_compile.bzl", "SHADER_LANGUAGE_FLAGS")
load(":crate.bzl", "STABLE_ROOT")
load(":providers.bzl", "CrateSourceInfo", "ShaderTargetInfo")
load(":toolchain_types.bzl", "HOST")

visibility("//...")

def _lint_aspect(group, lint, doc, attrs):
    def implementation(target, ctx):
        if "no-" + group.removesuffix("_checks") in ctx.rule.attr.tags:
            return [OutputGroupInfo(**{group: depset()})]
        if ShaderBinaryInfo in target:
            crates = getattr(ctx.rule.attr, "crate", [])
            return [OutputGroupInfo(**{group: depset(transitive = [crate[OutputGroupInfo][group] for crate in crates])})]
        if ShaderLibraryInfo not in target or CrateSourceInfo not in target:
            return []
        crate = target[CrateSourceInfo].crate
        is_published = crate.package and crate.package.published
        return [OutputGroupInfo(**{group: depset([] if is_published else lint(ctx, target, crate))})]

    return dict(implementation = implementation, doc = doc, attr_aspects = ["crate"], attrs = attrs, toolchains = [HOST])

def _run_clippy(ctx, target, crate):
    host = ctx.toolchains[HOST]
    shader_target = target[ShaderTargetInfo].target
    output = ctx.actions.declare_file(ctx.label.name + ".clippy")
    options = ctx.actions.args().add(output, format = "--emit=metadata=%s")
    options.add_all([ctx.file._config], map_each = directory_of, format_each = "--env=CLIPPY_CONF_DIR=" + STABLE_ROOT + "/%s")

    # LLVM does not know the target, and checking takes no backend.
    flags = ctx.actions.args().add("-Zcodegen-backend=dummy").add(shader_target.spec, format = "--target=%s")
    flags.add_all(host.rust.flags + SHADER_LANGUAGE_FLAGS + ["-Dwarnings"])
    run_rustc(
        ctx,
        crate,
        rustc = host.clippy,
        crate_type = "rlib",
        options = options,
        flags = flags,
        inputs = [host.rust.files, depset([shader_target.spec, ctx.file._config])],
        outputs = [output],
        sysroot = shader_target.sysroot,
        mnemonic = "ShaderClippy",
        progress_message = "Linting shader crate " + crate.name,
    )
    return [output]

def _run_rustfmt(ctx, _target, crate):
    sources = [source for source in crate.srcs if source.is_source]
    if not sources:
        return []
    host = ctx.toolchains[HOST]
    output = ctx.actions.declare_file(ctx.label.name + ".rustfmt")
    args = ctx.actions.args().add("check").add(output, format = "--touch=%s").add("--env=RUSTC_BOOTSTRAP=1")
    args.add("--").add(ctx.file._rustfmt).add("--check").add("--edition=" + crate.edition)

    # Each source is named, and a generated module is not beside them.
    args.add("--config=skip_children=true").add(ctx.file._config, format = "--config-path=%s").add_all(sources)
    ctx.actions.run(
        executable = host.helper,
        arguments = [args],
        inputs = depset(sources + [ctx.file._config, ctx.file._rustfmt], transitive = [host.rust.files]),
        outputs = [output],
        execution_requirements = PATH_MAPPING,
        mnemonic = "ShaderRustfmt",
        progress_message = "Checking the format of shader crate " + crate.name,
        toolchain = HOST,
    )
    return [output]

shader_clippy_aspect = aspect(**_lint_aspect(
    "clippy_checks",
    _run_clippy,
    doc = "Runs clippy for the SPIR-V target, with warnings as errors, for the output group `clippy_checks`.",
    attrs = {"_config": attr.label(default = "//rules:clippy_toml", allow_single_file = ["clippy.toml"])},
))

shader_rustfmt_aspect = aspect(**_lint_aspect(
    "rustfmt_checks",
    _run_rustfmt,
    doc = "Runs `rustfmt --check`, for the output group `rustfmt_checks`.",
    attrs = {
        "_config": attr.label(default = "//rules:rustfmt_toml", allow_single_file = True),
        "_rustfmt": attr.label(default = "@rust_gpu_host//:bin/rustfmt", allow_single_file = True),
    },
))
