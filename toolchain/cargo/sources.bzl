"""Puts packages' sources into the repository.

A registry package is unpacked into `NAME-VERSION/`, and a git checkout is copied into `git-REVISION/`.
Path packages are linked under `workspace/`, in their own layout, so that edits need no fetch.
"""

load("//toolchain/private:client.bzl", "unix_program")
load(":graph.bzl", "closure")
load(":lock.bzl", "read_lock")
load(":manifests.bzl", "is_top_of_download")
load(":paths.bzl", "ancestors", "common_ancestor", "join", "relative", "repository_root")

visibility("private")

_BUILD_FILES = ["BUILD", "BUILD.bazel"]
_LIVE = "workspace"
_MOST_DIRECTORIES = 1000000

# What version control, editors and other tools keep beside a manifest. It differs between checkouts, and may be secret.
_TOOL_STATE = [".DS_Store", ".bzr", ".cache", ".direnv", ".git", ".hg", ".idea", ".jj", ".pijul", ".svn", ".venv", ".vs", ".vscode", "target"]
_TOOL_PREFIXES = (".bazel", ".env", "bazel-")

def place_sources(ctx, config, units):
    """Fills the repository.

    Args:
        ctx: The context of `crate_set`.
        config: What `read_config` returned.
        units: The units that need sources.

    Returns:
        A dict from package id to struct(bazel_package, origin, directories, files, shown). The Bazel package
        mirrors the directory `origin`. The rest are paths within it: what to glob, more files to declare, and
        how messages name the directories.
    """
    packages = {unit.package.id: unit.package for unit in units}
    directories = {id: [package.directory] for id, package in packages.items()}
    for unit in units:
        if not [directory for directory in directories[unit.package.id] if relative(unit.source, directory) != None]:
            directories[unit.package.id].append(unit.source.dirname)

    lock = read_lock(ctx.read(ctx.attr.lockfile))
    root = repository_root(ctx, ctx.attr.manifest)
    live = [package for package in packages.values() if package.origin == "path"]
    live_directories = [directory for package in live for directory in directories[package.id] + [package.workspace_directory]]
    live_origin = common_ancestor([root] + live_directories)

    places = {}
    for id, package in packages.items():
        files, shown = [], {}
        if package.origin == "path":
            bazel_package, origin = _LIVE, live_origin
            files = _link_package(ctx, package, directories[id], origin)
            for directory in [directory for directory in directories[id] if relative(directory, root) != None]:
                shown[join(_LIVE, relative(directory, origin))] = join(ctx.attr.manifest.workspace_root, relative(directory, root))
        elif package.origin == "git":
            bazel_package, origin = _copy_checkout(ctx, package)
        else:
            bazel_package, origin = _unpack(ctx, config, package, lock), package.directory
        _patch(ctx, package, join(bazel_package, relative(package.directory, origin)))
        places[id] = struct(
            bazel_package = bazel_package,
            origin = origin,
            directories = [relative(directory, origin) for directory in directories[id]],
            files = files,
            shown = shown,
        )

    # Downloaded BUILD files would split a crate into several Bazel packages.
    downloaded = set([place.bazel_package for place in places.values() if place.bazel_package != _LIVE])
    if downloaded:
        _execute(ctx, [unix_program(ctx, "find")] + list(downloaded) + ["-type", "f", "(", "-name", "BUILD", "-o", "-name", "BUILD.bazel", ")", "-delete"])
    return places

def _execute(ctx, command):
    result = ctx.execute(command)
    if result.return_code:
        fail("`%s` failed: %s" % (command[0], result.stderr))
    return result.stdout

def place_env(ctx, config, places):
    """Links what the relative entries of Cargo's `[env]` name, other than the directories that hold packages.

    Args:
        ctx: The context of `crate_set`.
        config: What `read_config` returned.
        places: What `place_sources` returned.

    Returns:
        struct(texts, paths, patterns): the plain variables, those that are paths within the repository, and
        what to glob in the Bazel package of the path packages.
    """
    live = [place for place in places.values() if place.bazel_package == _LIVE]
    origin = live[0].origin if live else repository_root(ctx, ctx.attr.manifest)
    paths, patterns = {}, []
    for name, entry in config.env.items():
        within = relative(entry.path, origin) if entry.path else None
        if within == None:
            continue
        paths[name] = join(_LIVE, within) + entry.text
        holds_package = [directory for place in live for directory in place.directories if (directory + "/").startswith(within + "/")]
        if not within or holds_package or entry.path.get_child("CACHEDIR.TAG").exists:
            continue
        ctx.watch(entry.path)
        if entry.path.is_dir:
            _link_directory(ctx, entry.path, origin)
        else:
            _link(ctx, entry.path, origin)
        patterns.append(within + "/**" if entry.path.is_dir else within)
    texts = {name: str(entry.path or "") + entry.text for name, entry in config.env.items() if name not in paths}
    return struct(texts = texts, paths = paths, patterns = patterns)

def _unpack(ctx, config, package, lock):
    """Cargo trusts what it has unpacked before, so this starts from the archive, and checks that."""
    destination = package.slug + ("-%x" % (hash(package.id) & 0xffff) if ctx.path(package.slug).exists else "")
    vendored = package.directory.get_child(".cargo-checksum.json")
    if vendored.exists:
        _execute(ctx, [unix_program(ctx, "cp"), "-RL", package.directory, destination])
        record = json.decode(ctx.read(vendored, watch = "no"))
        _verify(ctx, package, {join(destination, file): sha256 for file, sha256 in record["files"].items()})
        return destination

    locked = lock.get((package.name, package.version, package.id.partition("#")[0]))
    expected = locked.checksum if locked else None
    if not expected:
        fail("%s has no checksum for %s. Run `cargo update --workspace`." % (ctx.attr.lockfile, package.slug))
    index = package.directory.dirname
    stores = [index.dirname.dirname.get_child("cache", index.basename)] + config.local_registries
    archives = [store.get_child(package.slug + ".crate") for store in stores]
    archive = ([archive for archive in archives if archive.exists] or archives)[0]
    _verify(ctx, package, {str(archive): expected})
    ctx.symlink(archive, ".crate.tar.gz")
    ctx.extract(".crate.tar.gz", destination, strip_prefix = package.slug, watch_archive = "no")
    ctx.delete(".crate.tar.gz")
    return destination

def _verify(ctx, package, hashes):
    program = unix_program(ctx, "sha256sum", "shasum")
    command = [program, "-a", "256"] if program.basename == "shasum" else [program]
    lines = _execute(ctx, command + ["--"] + hashes.keys()).splitlines() if hashes else []
    for (file, expected), line in zip(hashes.items(), lines):
        actual = line.lstrip("\\").partition(" ")[0]
        if actual != expected:
            fail("the checksum of %s is wrong: %s has SHA-256 %s, not %s. Delete it, and fetch again." % (package.slug, file, actual, expected))

def _copy_checkout(ctx, package):
    checkout = [directory for directory in ancestors(package.directory) if is_top_of_download(directory)][0]
    destination = "git-" + checkout.basename
    if not ctx.path(destination).exists:
        ctx.file(join(destination, ".keep"))
        entries = [entry for entry in checkout.readdir(watch = "no") if entry.basename not in [".git", ".cargo-ok"]]
        _execute(ctx, [unix_program(ctx, "cp"), "-R"] + entries + [destination])
    return destination, checkout

def _patch(ctx, package, directory):
    patches = package.annotation.get("patches")
    if not patches:
        return
    if package.origin == "path":
        fail("`patches` cannot apply to %s, whose sources are your own: edit them" % package.name)

    # Bazel patches only at the repository's root.
    others = set([entry.basename for entry in ctx.path("").readdir(watch = "no")])
    for entry in ctx.path(directory).readdir(watch = "no"):
        ctx.rename(entry, entry.basename)
    for patch in patches:
        ctx.patch(Label(patch), strip = 1)
    for entry in ctx.path("").readdir(watch = "no"):
        if entry.basename not in others:
            ctx.rename(entry, join(directory, entry.basename))

def _link(ctx, target, origin):
    link = ctx.path(join(_LIVE, relative(target, origin)))
    if not link.exists and target.exists:
        ctx.symlink(target, link)

def _link_package(ctx, package, directories, origin):
    ctx.watch(package.directory.get_child("Cargo.toml"))
    for directory in directories:
        _link_directory(ctx, directory, origin)

    # Files that the package reaches with `..`.
    named = [Label(label) for name in ["compile_data", "build_script_data"] for label in package.annotation.get(name, [])]
    files = [ctx.path(label) for label in named if label.repo_name == ctx.attr.manifest.repo_name]
    files += [package.directory.get_child(package.manifest["readme"])] if package.manifest["readme"] else []
    files = [file.dirname.realpath.get_child(file.basename) for file in files if file.exists and not file.is_dir]
    files = [file for file in files if relative(file, origin) != None]
    for file in files + [package.workspace_directory.get_child("Cargo.toml")]:
        _link(ctx, file, origin)
    return [relative(file, origin) for file in files]

def _link_directory(ctx, top, origin):
    """Links whole directories, which stay live, except on the way to a BUILD file or another Cargo package."""
    entries = {}
    split = set([top])

    def visit(directory):
        listed = directory.readdir(watch = "no")
        names = [entry.basename for entry in listed]
        is_other_package = directory != top and ("Cargo.toml" in names or "CACHEDIR.TAG" in names)
        entries[directory] = [] if is_other_package else [
            entry
            for entry in listed
            if entry.basename not in _BUILD_FILES and
               not (directory == top and (entry.basename.startswith(_TOOL_PREFIXES) or entry.basename in _TOOL_STATE))
        ]
        if is_other_package or [name for name in _BUILD_FILES if name in names]:
            steps = relative(directory, top).split("/")
            split.update([top.get_child(*steps[:count + 1]) for count in range(len(steps))])
        return [entry for entry in entries[directory] if entry.is_dir]

    for directory in closure([top], visit, _MOST_DIRECTORIES):
        if directory not in split:
            for name in _BUILD_FILES:
                ctx.watch(directory.get_child(name))
        elif entries[directory]:
            directory.readdir(watch = "yes")
            for entry in [entry for entry in entries[directory] if entry not in split]:
                _link(ctx, entry, origin)
