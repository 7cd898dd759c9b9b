"""Reads `Cargo.lock`, which Cargo writes with one field or list item to a line."""

visibility("private")

def read_lock(text):
    """Reads a lock file of any version.

    Args:
        text: Its content.

    Returns:
        A dict from (name, version, source) to struct(checksum, dependencies). A path package's source is empty,
        and dependencies are names.
    """
    packages, _, metadata = text.partition("[metadata]")

    # Version 1 lists its checksums at the end.
    lines = [line.split('"') for line in metadata.splitlines() if line.startswith('"checksum ')]
    listed = {tuple([word.strip("()") for word in line[1].split(" ")[1:]]): line[3] for line in lines}

    lock = {}
    for table in packages.split("[[package]]")[1:]:
        lines = [line.strip() for line in table.partition("[[patch")[0].splitlines()]
        fields = {key.strip(): value.strip().strip('"') for key, _, value in [line.partition("=") for line in lines]}
        key = (fields.get("name"), fields.get("version"), fields.get("source", ""))
        lock[key] = struct(
            checksum = fields.get("checksum") or listed.get(key),
            dependencies = sorted([line.strip('",').partition(" ")[0] for line in lines if line.startswith('"')]),
        )
    return lock
