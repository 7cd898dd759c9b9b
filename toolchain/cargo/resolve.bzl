"""Asks Cargo what it would compile, and has it download that and nothing else."""

load("//toolchain:pins.bzl", "HOST_TRIPLE")
load("//toolchain/private:target_spec.bzl", "DEFAULT_TARGET_ENV", "target_spec", "target_triple")
load(":cargo.bzl", "SCRATCH")
load(":lock.bzl", "read_lock")
load(":stand_ins.bzl", "percent_decoded", "stand_in_git_sources", "stand_in_sysroot")

visibility("private")

_COMMANDS = {
    "cpu": ["build", "--lib"],
    "spirv": ["build", "--lib"],
    "test": ["test", "--lib"],
    "tools": ["build", "--workspace", "--all-targets"],
}

_MOST_ATTEMPTS = 1000

def unit_graph(ctx, cargo, config, workspace, selection):
    """Resolves, as the lock file says.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.
        config: What `read_config` returned.
        workspace: What `read_workspace` returned.
        selection: Cargo's flags for packages and features.

    Returns:
        Cargo's unit graph.
    """
    arguments = _COMMANDS[ctx.attr.kind] + ["--unit-graph", "-Zunstable-options", "--release", "--manifest-path", cargo.manifest] + selection

    # Proc macros and build scripts get the dependencies of the workers' platform, whatever the client's is.
    host_flags = ["--target=" + HOST_TRIPLE] + stand_in_sysroot(ctx, config.unstable)
    arguments += ["-Zhost-config", "-Ztarget-applies-to-host", "--config=host.rustflags=" + json.encode(host_flags)]
    if ctx.attr.kind == "spirv":
        # Cargo only asks for the target's cfgs, but stock rustc answers only for a triple that LLVM knows.
        spec = "%s/%s.json" % (SCRATCH, target_triple(DEFAULT_TARGET_ENV))
        ctx.file(spec, json.encode(target_spec(DEFAULT_TARGET_ENV) | {"llvm-target": "wasm32-unknown-unknown"}))
        arguments += ["-Zjson-target-spec", "--target", ctx.path(spec)]
    else:
        arguments += ["--target", HOST_TRIPLE]

    result = cargo.run(arguments + ["--locked", "--offline"])
    if result.return_code:
        ctx.report_progress("Downloading crates")
        result = _without_unused_repositories(ctx, cargo, workspace, arguments) or cargo.run(arguments + ["--locked"])
    if result.return_code and "--locked" in result.stderr:
        _fail_as_stale(ctx, cargo)
    if result.return_code:
        fail("Cargo cannot resolve %s:\n%s" % (ctx.attr.manifest, result.stderr))
    return json.decode(result.stdout)

def _fail_as_stale(ctx, cargo):
    fail("%s is stale: it does not match the manifests. Run `cargo update --workspace` in %s." % (ctx.attr.lockfile, cargo.directory))

def _without_unused_repositories(ctx, cargo, workspace, arguments):
    """Cargo clones every git repository in the lock file. So each starts as a stand-in, until the graph turns out to use it.

    Returns None where that spares no repository.
    """
    lock = read_lock(ctx.read(ctx.attr.lockfile))
    unused = set([source for _, _, source in lock if source.startswith("git+")])
    features = _requested_features(workspace)
    for _ in range(_MOST_ATTEMPTS):
        if not unused:
            break
        stand_ins = stand_in_git_sources(ctx, lock, list(unused), features)
        result = cargo.run(arguments + stand_ins.flags + ["--offline"])
        if result.return_code and not _missing_feature(result.stderr):
            result = cargo.run(arguments + stand_ins.flags)
        if result.return_code:
            missing = _missing_feature(result.stderr)
            if missing and missing.feature not in features.setdefault(missing.package, set()):
                features[missing.package].add(missing.feature)
                continue

            # Another attempt would only wait for the same server, and might blame one that is not needed.
            return result if "Unable to update" in result.stderr else None
        used = set([percent_decoded(unit["pkg_id"].partition("#")[0]) for unit in json.decode(result.stdout)["units"]])
        needed = set([source for source in unused if percent_decoded(source.partition("#")[0]) in used])
        if needed:
            unused -= needed
            continue
        for key, package in read_lock(ctx.read(stand_ins.lockfile, watch = "no")).items():
            if key not in lock or (not key[2] and package.dependencies != lock[key].dependencies):
                _fail_as_stale(ctx, cargo)
        return result
    return None

def _requested_features(workspace):
    features = {}
    for package in workspace["packages"]:
        values = [value.partition("/") for values in package["features"].values() for value in values]
        for dependency in package["dependencies"]:
            forwarded = [feature for name, _, feature in values if feature and name.rstrip("?") == (dependency["rename"] or dependency["name"])]
            features.setdefault(dependency["name"], set()).update(dependency["features"] + forwarded)
    return features

def _missing_feature(message):
    """Reads "package `A` depends on `B` with feature `C` but `B` does not have that feature"."""
    lines = [line.split("`") for line in message.splitlines() if "does not have that feature" in line]
    return struct(package = lines[0][3], feature = lines[0][5]) if lines and len(lines[0]) > 6 else None
