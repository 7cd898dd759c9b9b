"""Asks the pinned Cargo what it would build. Cargo downloads, so the user's mirrors and credentials apply."""

load("//toolchain:pins.bzl", "HOST_TRIPLE", "RUST")
load("//toolchain/private:client.bzl", "runs_toolchain")
load("//toolchain/private:target_spec.bzl", "DEFAULT_TARGET_ENV", "target_spec", "target_triple")

visibility("private")

_SCRATCH = ".scratch"
_TIMEOUT_SECONDS = 3600

def _program(ctx, name):
    if runs_toolchain(ctx):
        return ctx.path(Label("@rust_gpu_host//:bin/" + name))
    return ctx.which(name) or fail("`%s` is not on PATH. This client resolves crates with its own Rust: run `rustup toolchain install %s`." % (name, RUST))

def new_cargo(ctx):
    """Binds the pinned Cargo to a repository's manifest.

    Args:
        ctx: The context of `crate_set`.

    Returns:
        struct(program, env, manifest, directory).
    """
    manifest = ctx.path(ctx.attr.manifest)
    if not manifest.exists or manifest.basename != "Cargo.toml":
        fail("`manifest` must be an existing Cargo.toml, but is %s" % ctx.attr.manifest)
    directory = manifest.dirname.realpath
    return struct(
        program = _program(ctx, "cargo"),
        manifest = directory.get_child("Cargo.toml"),
        directory = directory,
        # These take precedence over any setting of the user's that could change the answer.
        env = {
            "CARGO_BUILD_BUILD_DIR": str(ctx.path(_SCRATCH)),
            "CARGO_ENCODED_RUSTFLAGS": "",
            "CARGO_RESOLVER_FEATURE_UNIFICATION": "selected",
            "CARGO_TARGET_DIR": str(ctx.path(_SCRATCH)),
            "CARGO_TERM_COLOR": "never",
            "RUSTC": str(_program(ctx, "rustc")),
            "RUSTC_BOOTSTRAP": "1",
            "RUSTC_WORKSPACE_WRAPPER": "",
            "RUSTC_WRAPPER": "",
            "RUSTUP_TOOLCHAIN": RUST,
        },
    )

def _run(ctx, cargo, arguments):
    return ctx.execute([cargo.program] + arguments, environment = cargo.env, working_directory = str(cargo.directory), timeout = _TIMEOUT_SECONDS)

def read_workspace(ctx, cargo, manifest):
    """`cargo metadata` for the members of a manifest's workspace, with inherited fields filled in."""
    result = _run(ctx, cargo, ["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path", manifest])
    if result.return_code:
        fail("Cargo cannot read %s:\n%s" % (manifest, result.stderr))
    return json.decode(result.stdout)

def unit_graph(ctx, cargo):
    """Resolves and downloads what `cargo build` would compile, and nothing else.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.

    Returns:
        Cargo's unit graph.
    """
    arguments = ["build", "--unit-graph", "-Zunstable-options", "--locked", "--release", "--manifest-path", cargo.manifest]
    arguments += ["--workspace", "--all-targets"] if ctx.attr.kind == "tools" else ["--lib"]
    arguments += ["--package=" + package for package in ctx.attr.packages]
    arguments += ["--features=" + feature for feature in ctx.attr.features]
    arguments += [] if ctx.attr.default_features else ["--no-default-features"]

    # Proc macros and build scripts get the dependencies of the workers' platform, whatever the client's is.
    arguments += ["-Zhost-config", "-Ztarget-applies-to-host", "--config=host.rustflags=['--target=%s']" % HOST_TRIPLE]
    if ctx.attr.kind == "spirv":
        # Cargo only asks for the target's cfgs, but stock rustc answers only for a triple that LLVM knows.
        spec = "%s/%s.json" % (_SCRATCH, target_triple(DEFAULT_TARGET_ENV))
        ctx.file(spec, json.encode(target_spec(DEFAULT_TARGET_ENV) | {"llvm-target": "wasm32-unknown-unknown"}))
        arguments += ["-Zjson-target-spec", "--target", ctx.path(spec)]
    else:
        arguments += ["--target", HOST_TRIPLE]

    result = _run(ctx, cargo, arguments + ["--offline"])
    if result.return_code:
        ctx.report_progress("Downloading crates")
        result = _run(ctx, cargo, arguments)
    if result.return_code and "--locked" in result.stderr:
        fail("%s is stale: it does not match the manifests. Run `cargo update --workspace` in %s." % (ctx.attr.lockfile, cargo.directory))
    if result.return_code:
        fail("Cargo cannot resolve %s:\n%s" % (ctx.attr.manifest, result.stderr))
    ctx.delete(_SCRATCH)
    return json.decode(result.stdout)

def lock_checksums(text):
    """Reads a lock file of version 2 or later.

    Args:
        text: Its content.

    Returns:
        A dict from (name, version, source) to SHA-256.
    """
    checksums = {}
    for table in text.split("[[package]]")[1:]:
        pairs = [line.partition("=") for line in table.partition("[[patch")[0].splitlines()]
        fields = {key.strip(): value.strip().strip('"') for key, _, value in pairs}
        if "checksum" in fields:
            checksums[fields["name"], fields["version"], fields["source"]] = fields["checksum"]
    return checksums
