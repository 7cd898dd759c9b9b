"""Aspects that run clippy and rustfmt on shader crates."""

load("//rules:providers.bzl", "ShaderBinaryInfo", "ShaderLibraryInfo")
load("//rules/private/actions:rustc.bzl", "PATH_MAPPING", "directory_of", "run_rustc")
load("//rules/private/actions:shader_compile.bzl", "SHADER_LANGUAGE_FLAGS")
load(":crate.bzl", "STABLE_ROOT")
load(":providers.bzl", "CrateSourceInfo", "ShaderTargetInfo")
load(":toolchain_types.bzl", "HOST")

visibility("//...")

_ClippyMembersInfo = provider("The checks of the workspace members at and below a target.", fields = ["checks"])
_RustfmtMembersInfo = provider("The same, for rustfmt.", fields = ["checks"])

def _lint_aspect(group, members_info, lint, doc, attrs):
    """No pattern such as `//...` matches a workspace member, so the targets that depend on one take its checks."""

    def implementation(target, ctx):
        if ShaderBinaryInfo not in target and ShaderLibraryInfo not in target:
            return []
        is_skipped = "no-" + group.removesuffix("_checks") in ctx.rule.attr.tags
        crate = target[CrateSourceInfo].crate if CrateSourceInfo in target else None
        is_ours = crate and (not crate.package or crate.package.member)
        own = lint(ctx, target, crate) if is_ours and not is_skipped else []
        below = [dep[members_info].checks for dep in getattr(ctx.rule.attr, "deps", []) if members_info in dep]
        members = depset(own if crate and crate.package else [], transitive = below)
        crates = [crate[OutputGroupInfo][group] for crate in getattr(ctx.rule.attr, "crate", [])]
        checks = depset() if is_skipped else depset(own, transitive = [members] + crates)
        return [members_info(checks = members), OutputGroupInfo(**{group: checks})]

    return dict(implementation = implementation, doc = doc, attr_aspects = ["crate", "deps"], attrs = attrs, toolchains = [HOST])

def _run_clippy(ctx, target, crate):
    host = ctx.toolchains[HOST]
    shader_target = target[ShaderTargetInfo].target
    output = ctx.actions.declare_file(ctx.label.name + ".clippy")
    options = ctx.actions.args().add(output, format = "--emit=metadata=%s")
    options.add_all([ctx.file._config], map_each = directory_of, format_each = "--env=CLIPPY_CONF_DIR=" + STABLE_ROOT + "/%s")

    # LLVM does not know the target, and checking takes no backend.
    flags = ctx.actions.args().add("-Zcodegen-backend=dummy").add(shader_target.spec, format = "--target=%s")
    flags.add_all(host.rust.flags + SHADER_LANGUAGE_FLAGS + (crate.package.lint_flags if crate.package else []) + ["-Dwarnings"])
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
    _ClippyMembersInfo,
    _run_clippy,
    doc = "Runs clippy for the SPIR-V target, with warnings as errors, for the output group `clippy_checks`.",
    attrs = {"_config": attr.label(default = "//rules:clippy_toml", allow_single_file = ["clippy.toml"])},
))

shader_rustfmt_aspect = aspect(**_lint_aspect(
    "rustfmt_checks",
    _RustfmtMembersInfo,
    _run_rustfmt,
    doc = "Runs `rustfmt --check`, for the output group `rustfmt_checks`.",
    attrs = {
        "_config": attr.label(default = "//rules:rustfmt_toml", allow_single_file = True),
        "_rustfmt": attr.label(default = "@rust_gpu_host//:bin/rustfmt", allow_single_file = True),
    },
))
