"""Runs a build script as an action."""

load("//rules/private/actions:rustc.bzl", "execution_requirements", "helper_args", "note_unused_sources")
load("//toolchain/private:target_spec.bzl", "target_triple", "write_target_spec")
load(":capabilities.bzl", "CAPABILITY_ATTRS", "target_features")
load(":crate.bzl", "CRATE_ATTRS", "PACKAGE_ATTRS", "cargo_env", "expand_paths", "package_directory", "package_of")
load(":host.bzl", "host_binary")
load(":providers.bzl", "BuildScriptInfo", "CrateInfo")
load(":settings.bzl", "SHADER_SETTINGS_ATTRS", "follows_cargo_on_edits", "is_for_cpu", "pin_mode", "spirv_target_env")
load(":toolchain_types.bzl", "FRONT_END", "HOST")

visibility("//...")

_PACKAGE_HINT = """the build script of `%s` failed. It runs in a sandbox, with rustc and no other program. \
If shaders do not need it, give `crates.annotation` `skip_build_script = True` for this crate."""

_RUNNER = Label("//toolchain/build_script")

def build_script_binary(**kwargs):
    """Compiles a script. The paths in its `env!`s also hold when it runs, which it does in another directory."""
    host_binary(launcher = _RUNNER, opt_level = 0, **kwargs)

def _build_script_run_impl(ctx):
    rust = ctx.toolchains[HOST].rust
    package = package_of(ctx)
    out_dir = ctx.actions.declare_directory(ctx.label.name + ".out")
    directives = ctx.actions.declare_file(ctx.label.name + ".directives")
    inputs = ctx.files.data + (package.manifests if package else [])

    for_spirv = not ctx.attr.for_host and not is_for_cpu(ctx)
    env = cargo_env(ctx, package, ctx.attr.pkg_name) | {
        "CARGO_CFG_FEATURE": ",".join(ctx.attr.crate_features),
        "CARGO_ENCODED_RUSTFLAGS": "",
        "DEBUG": "false",
        "HOST": rust.triple,
        "NUM_JOBS": "1",
        "OPT_LEVEL": "3",
        "PROFILE": "release",
        "TARGET": target_triple(spirv_target_env(ctx)) if for_spirv else rust.triple,
    }
    env.update({"CARGO_FEATURE_" + feature.upper().replace("-", "_"): "1" for feature in ctx.attr.crate_features})
    if for_spirv:
        env["CARGO_CFG_TARGET_FEATURE"] = ",".join(target_features(ctx))
    if ctx.attr.links:
        env["CARGO_MANIFEST_LINKS"] = ctx.attr.links
    env.update(expand_paths(ctx, ctx.attr.build_script_env, ctx.attr.data))

    args = helper_args(ctx, "run", env)
    args.add(rust.rustc, format = "--rustc=%s").add(directives, format = "--directives=%s")
    args.add_all([out_dir], format_each = "--out-dir=%s", expand_directories = False)
    args.add(package_directory(ctx, package), format = "--directory=%s").add("--target-flag=-O")
    args.add(_PACKAGE_HINT % env["CARGO_PKG_NAME"] if package else "the build script failed", format = "--hint=%s")
    if not (package and package.published):
        args.add("--show-warnings=")
    if for_spirv:
        # LLVM does not know the target, and describing it takes no backend.
        inputs.append(write_target_spec(ctx, spirv_target_env(ctx)))
        args.add_all(["--target-flag=-Zcodegen-backend=dummy", "--target-flag=-Zunstable-options"])
        args.add(inputs[-1], format = "--target-flag=--target=%s")

    for script in [extern.build_script for dep in ctx.attr.link_deps for extern in dep[CrateInfo].externs]:
        if script and script.links:
            inputs += [script.directives, script.out_dir]
            args.add(script.links, format = "--links=%s").add(script.directives, format = "--links-directives=%s")
            args.add_all([script.out_dir], format_each = "--links-out-dir=%s", expand_directories = False)

    unused_inputs = ctx.actions.declare_file(ctx.label.name + ".unused") if follows_cargo_on_edits(ctx, package) else None
    note_unused_sources(args, unused_inputs, ctx.files.data)

    # The script's `$CARGO` is the helper.
    inputs += [ctx.executable.script, ctx.toolchains[HOST].helper]
    listing = ctx.actions.args().add_all(inputs).set_param_file_format("multiline").use_param_file("--inputs=%s", use_always = True)
    ctx.actions.run(
        executable = ctx.executable._runner,
        arguments = [args, listing, ctx.actions.args().add("--").add(ctx.executable.script)],
        inputs = depset(inputs, transitive = [rust.files]),
        outputs = [out_dir, directives] + ([unused_inputs] if unused_inputs else []),
        unused_inputs_list = unused_inputs,
        execution_requirements = execution_requirements(ctx, env.values()),
        mnemonic = "RustBuildScript",
        progress_message = "Running build script %{label}",
        toolchain = HOST,
    )
    return [
        DefaultInfo(files = depset([out_dir])),
        BuildScriptInfo(directives = directives, links = ctx.attr.links, out_dir = out_dir),
    ]

_ATTRS = SHADER_SETTINGS_ATTRS | CAPABILITY_ATTRS | PACKAGE_ATTRS | {name: CRATE_ATTRS[name] for name in ["crate_features", "version"]} | {
    "build_script_env": attr.string_dict(),
    "data": attr.label_list(allow_files = True),
    "for_host": attr.bool(),
    "link_deps": attr.label_list(providers = [CrateInfo]),
    "links": attr.string(),
    "pkg_name": attr.string(),
    "script": attr.label(executable = True, cfg = "exec", mandatory = True),
    "_runner": attr.label(default = _RUNNER, executable = True, cfg = "exec"),
}

shader_build_script_run = rule(_build_script_run_impl, attrs = _ATTRS, toolchains = [FRONT_END, HOST], cfg = pin_mode)

# Without the transition, which would take its `link_deps` out of the exec configuration.
host_build_script_run = rule(_build_script_run_impl, attrs = _ATTRS, toolchains = [HOST])
