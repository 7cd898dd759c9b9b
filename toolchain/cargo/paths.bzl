"""Arithmetic on paths."""

visibility("private")

def relative(path, directory):
    """`path` from `directory`, or None if it lies outside."""
    path, prefix = str(path) + "/", str(directory).rstrip("/") + "/"
    return path.removeprefix(prefix).rstrip("/") if path.startswith(prefix) else None

def join(*parts):
    return "/".join([part for part in parts if part])

def ancestors(directory):
    """A directory, and then each one above it."""
    found = [directory]
    for _ in range(str(directory).count("/")):
        found += [found[-1].dirname] if found[-1].dirname else []
    return found

def common_ancestor(directories):
    return [above for above in ancestors(directories[0]) if all([relative(other, above) != None for other in directories])][0]

def repository_root(ctx, label):
    """The real directory of the Bazel repository that holds a file."""
    return ancestors(ctx.path(label))[len(join(label.package, label.name).split("/"))].realpath
