"""Reads what `cargo metadata` will not: a package outside the workspace, and `[lints]`."""

load(":cargo.bzl", "METADATA", "SCRATCH", "read_workspace")
load(":config.bzl", "config_get")
load(":paths.bzl", "ancestors", "join", "relative")

visibility("private")

def _lines_by_table(ctx, manifest):
    """Each line of a manifest, after the name of the table that it lies in."""
    table, lines = "", []
    for line in ctx.read(manifest, watch = "no").splitlines():
        code = line.partition("#")[0].strip()

        # The first line may start with a byte order mark.
        header = code[code.find("["):] if not lines else code
        if header.startswith("[") and header.endswith("]"):
            table = header.strip("[]").replace(" ", "")
        lines.append((table, line))
    return lines

def is_top_of_download(directory):
    return directory.get_child(".cargo-ok").exists or directory.get_child(".cargo-checksum.json").exists

def _workspace_directory(ctx, directory):
    """Where a package can inherit fields from."""
    if "workspace" in ctx.read(directory.get_child("Cargo.toml"), watch = "no"):
        for above in ancestors(directory):
            manifest = above.get_child("Cargo.toml")
            if manifest.exists and [table for table, _ in _lines_by_table(ctx, manifest) if table.partition(".")[0] == "workspace"]:
                return above
            if is_top_of_download(above):
                break
    return directory

def read_alone(ctx, cargo, directory):
    """Reads a package as Cargo reads a dependency, whatever state the workspace around it is in.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.
        directory: One with a `Cargo.toml`.

    Returns:
        struct(manifest, directory, workspace_directory), or None if the manifest has no package.
    """
    manifest = directory.get_child("Cargo.toml")
    result = cargo.run(METADATA + [manifest])
    if result.return_code:
        top = _workspace_directory(ctx, directory)
        mirrored = _mirror(ctx, top, relative(directory, top))
        workspace = read_workspace(cargo, mirrored, shown = manifest)
        manifest = mirrored
    else:
        workspace = json.decode(result.stdout)
        top = ctx.path(workspace["workspace_root"])
    own = [package for package in workspace["packages"] if ctx.path(package["manifest_path"]) == manifest]
    return struct(manifest = own[0], directory = directory.realpath, workspace_directory = top.realpath) if own else None

def _mirror(ctx, top, member):
    """`cargo metadata` insists on a sound workspace, so this makes one with a single member. Returns its manifest."""
    lines = []
    for table, line in _lines_by_table(ctx, top.get_child("Cargo.toml")):
        is_membership = table == "workspace" and line.partition("=")[0].strip() in ["members", "default-members", "exclude"]
        lines.append("unused-" + line.lstrip() if is_membership else line)

    # Path dependencies would join, and may be absent. Each starts with a name in the directory, or in a manifest.
    entries = [entry for entry in top.readdir(watch = "no") if entry.basename != "Cargo.toml" and entry.exists]
    text = "\n".join(lines) + ctx.read(top.get_child(join(member, "Cargo.toml")), watch = "no")
    paths = [piece.replace("'", '"').split('"')[1:2] for piece in text.split("path")[1:] if piece.lstrip().startswith("=")]
    names = [entry.basename for entry in entries] + [name for path in paths for name in "".join(path).split("/") if name.strip(".")]
    membership = ["members = " + json.encode([member] if member else []), "exclude = " + json.encode(names)]
    headers = [index for index, line in enumerate(lines) if line.partition("#")[0].replace(" ", "").endswith("[workspace]")]
    lines = lines[:headers[0] + 1] + membership + lines[headers[0] + 1:] if headers else lines + ["[workspace]"] + membership

    mirror = SCRATCH + "/alone"
    ctx.delete(mirror)
    for entry in entries:
        ctx.symlink(entry, join(mirror, entry.basename))
    ctx.file(join(mirror, "Cargo.toml"), "\n".join(lines) + "\n")
    return ctx.path(join(mirror, member, "Cargo.toml"))

def lint_flags(ctx, cargo, package):
    """rustc's flags for a member's `[lints]`.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.
        package: A package of `read_graph`.

    Returns:
        A list, in Cargo's order.
    """
    lints = _read_table(ctx, cargo, package.directory, "lints")
    if lints.get("workspace"):
        lints = _read_table(ctx, cargo, package.workspace_directory, "workspace.lints")
    flags = []
    for tool, prefix in {"clippy": "clippy::", "rust": ""}.items():
        for name, lint in lints.get(tool, {}).items():
            lint = lint if type(lint) == "dict" else {"level": lint}
            flags.append((lint.get("priority", 0), "--%s=%s%s" % (lint["level"], prefix, name)))
    return [flag for _, flag in sorted(flags)]

def _read_table(ctx, cargo, directory, name):
    """Starlark cannot parse TOML, but Cargo prints any configuration file as JSON."""
    lines = [
        line
        for table, line in _lines_by_table(ctx, directory.get_child("Cargo.toml"))
        if (table + ".").startswith(name + ".") or (not table and line.startswith(name + "."))
    ]
    if not lines:
        return {}
    file = ctx.path(SCRATCH + "/table.toml")
    ctx.file(file, "\n".join(lines) + "\n")
    value = json.decode(config_get(cargo, ["--format=json", "--config", file]))
    for key in name.split("."):
        value = value.get(key, {})
    return value
