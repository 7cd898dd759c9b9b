"""The parts of Cargo's configuration that a build depends on."""

load(":paths.bzl", "ancestors", "relative", "repository_root")

visibility("private")

def config_get(cargo, arguments):
    """What `cargo config get` prints."""
    result = cargo.run(["config", "get", "-Zunstable-options"] + arguments)
    if result.return_code:
        fail("Cargo cannot read its configuration for %s:\n%s" % (cargo.directory, result.stderr))
    return result.stdout

def _origin(ctx, cargo, key):
    return ctx.path(config_get(cargo, ["--show-origin", key]).rpartition(" # ")[2].strip())

def _resolve(ctx, origin, path):
    """A path in a configuration file starts at the parent of that file's directory."""
    return ctx.path(path) if path.startswith("/") or path[1:2] == ":" else ctx.path("%s/%s" % (origin.dirname.dirname, path))

def read_config(ctx, cargo):
    """Reads the configuration that applies in the manifest's directory.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.

    Returns:
        struct(env, local_registries, unstable). `env` maps a name to struct(text, path). For a relative entry,
        `path` is what it names, and `text` follows that.
    """
    root = repository_root(ctx, ctx.attr.manifest)
    for directory in ancestors(cargo.directory):
        if relative(directory, root) != None:
            ctx.watch(directory.get_child(".cargo/config"))
            ctx.watch(directory.get_child(".cargo/config.toml"))
    config = json.decode(config_get(cargo, ["--format=json"]))

    env = {}
    for name, entry in config.get("env", {}).items():
        is_table = type(entry) == "dict"
        origin = _origin(ctx, cargo, "env.%s%s" % (name, ".value" if is_table else ""))

        # A file outside the repository is one machine's, and must not change what is built.
        if relative(origin, root) == None:
            continue
        ctx.watch(origin)
        text = entry["value"] if is_table else entry
        if type(text) != "string":
            fail("%s: `env.%s` must be a string" % (origin, name))
        if is_table and entry.get("relative"):
            env[name] = struct(path = _resolve(ctx, origin, text), text = "/" if text == "" or text.endswith("/") else "")
        else:
            env[name] = struct(path = None, text = text)

    return struct(
        env = env,
        local_registries = [
            _resolve(ctx, _origin(ctx, cargo, "source.%s.local-registry" % name), source["local-registry"])
            for name, source in config.get("source", {}).items()
            if "local-registry" in source
        ],
        unstable = config.get("unstable", {}),
    )
