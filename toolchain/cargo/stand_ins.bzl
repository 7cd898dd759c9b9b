"""Empty packages, in place of those that Cargo wants to read but will not build."""

load(":cargo.bzl", "SCRATCH")

visibility("private")

# Those that `-Zbuild-std` adds to the ones that it is given, and the features that it asks for by default.
_STD_CRATES = ["alloc", "compiler_builtins", "core", "panic_abort", "panic_unwind", "proc_macro", "std", "sysroot", "test"]
_STD_FEATURES = ["backtrace", "default", "panic-unwind"]

def _write_package(ctx, directory, name, version, features):
    manifest = ["[package]", "name = " + json.encode(name), "version = " + json.encode(version), "[features]"]
    ctx.file(directory + "/Cargo.toml", "\n".join(manifest + ["%s = []" % json.encode(feature) for feature in features]))
    ctx.file(directory + "/src/lib.rs")
    ctx.file(directory + "/.cargo-checksum.json", '{"files": {}}')

def _words(value):
    return ",".join(value if type(value) == "list" else [value]).replace(" ", ",").split(",")

def stand_in_sysroot(ctx, unstable):
    """No flag undoes `[unstable] build-std`, and the real library would have Cargo download its dependencies.

    Args:
        ctx: The context of `crate_set`.
        unstable: That table of Cargo's configuration.

    Returns:
        rustc's flags for the host.
    """
    if "build-std" not in unstable:
        return []
    library = SCRATCH + "/sysroot/lib/rustlib/src/rust/library"
    crates = sorted(set(_STD_CRATES + _words(unstable["build-std"])) - set([""]))
    features = set(_STD_FEATURES + _words(unstable.get("build-std-features", []))) - set([""])
    for name in crates:
        _write_package(ctx, "%s/%s" % (library, name), name, "0.0.0", features)
    ctx.file(library + "/Cargo.toml", '[workspace]\nresolver = "1"\nmembers = %s\n' % json.encode(crates))
    ctx.file(library + "/Cargo.lock", "version = 4\n" + "".join(['[[package]]\nname = "%s"\nversion = "0.0.0"\n' % name for name in crates]))
    return ["--sysroot=%s" % ctx.path(SCRATCH + "/sysroot")]

def percent_decoded(text):
    """Lock files from version 4 on encode the name of a branch."""
    parts = text.split("%")
    return parts[0] + "".join([json.decode('"\\u00%s"' % part[:2]) + part[2:] for part in parts[1:]])

def stand_in_git_sources(ctx, lock, sources, features):
    """Replaces git repositories, as `cargo vendor` would. Cargo then works on a copy of the lock file.

    Args:
        ctx: The context of `crate_set`.
        lock: What `read_lock` returned.
        sources: Some of its git sources.
        features: From a package's name to the features that its dependents ask for.

    Returns:
        struct(flags, lockfile): Cargo's flags, and the copy, from which Cargo drops what only those repositories need.
    """
    top = SCRATCH + "/git"
    lockfile = ctx.path(top + "/Cargo.lock")
    ctx.delete(top)
    ctx.file(lockfile, ctx.read(ctx.attr.lockfile))
    config = ["resolver.lockfile-path = " + json.encode(str(lockfile))]
    for index, source in enumerate(sources):
        for name, version, _ in [key for key in lock if key[2] == source]:
            _write_package(ctx, "%s/%d/%s-%s" % (top, index, name, version), name, version, features.get(name, []))
        url, _, query = source.removeprefix("git+").partition("#")[0].partition("?")
        kind, _, reference = query.partition("=")
        config += ["[source.locked-%d]" % index, "git = " + json.encode(url), 'replace-with = "stand-in-%d"' % index]
        config += ["%s = %s" % (kind, json.encode(percent_decoded(reference)))] if query else []
        config += ["[source.stand-in-%d]" % index, "directory = " + json.encode(str(ctx.path("%s/%d" % (top, index))))]
    ctx.file(top + "/config.toml", "\n".join(config))
    return struct(flags = ["-Zlockfile-path", "--config", ctx.path(top + "/config.toml")], lockfile = lockfile)
