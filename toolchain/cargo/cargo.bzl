"""Runs the pinned Cargo. Cargo downloads, so the user's mirrors and credentials apply."""

load("//toolchain:pins.bzl", "RUST")
load("//toolchain/private:client.bzl", "runs_toolchain")

visibility("private")

# A directory of the repository, for what only Cargo reads. It is gone once the repository is complete.
SCRATCH = ".scratch"

# A manifest goes after these.
METADATA = ["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path"]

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
        struct(run, rustc, manifest, directory). `run` takes a list of arguments, and returns what `ctx.execute` does.
    """
    manifest = ctx.path(ctx.attr.manifest)
    if not manifest.exists or manifest.basename != "Cargo.toml":
        fail("`manifest` must be an existing Cargo.toml, but is %s" % ctx.attr.manifest)
    directory = manifest.dirname.realpath
    program = _program(ctx, "cargo")

    # These take precedence over any setting of the user's that could change the answer.
    env = {
        "CARGO_BUILD_BUILD_DIR": str(ctx.path(SCRATCH + "/target")),
        "CARGO_ENCODED_RUSTFLAGS": "",
        "CARGO_RESOLVER_FEATURE_UNIFICATION": "selected",
        "CARGO_TARGET_DIR": str(ctx.path(SCRATCH + "/target")),
        "CARGO_TERM_COLOR": "never",
        "RUSTC": str(_program(ctx, "rustc")),
        "RUSTC_BOOTSTRAP": "1",
        "RUSTC_WORKSPACE_WRAPPER": "",
        "RUSTC_WRAPPER": "",
        "RUSTUP_TOOLCHAIN": RUST,
    }
    return struct(
        run = lambda arguments: ctx.execute([program] + arguments, environment = env, working_directory = str(directory), timeout = _TIMEOUT_SECONDS),
        rustc = env["RUSTC"],
        manifest = directory.get_child("Cargo.toml"),
        directory = directory,
    )

def read_workspace(cargo, manifest, shown = None):
    """`cargo metadata` for the members of a manifest's workspace, with inherited fields filled in."""
    result = cargo.run(METADATA + [manifest])
    if result.return_code:
        fail("Cargo cannot read %s:\n%s" % (shown or manifest, result.stderr))
    return json.decode(result.stdout)
