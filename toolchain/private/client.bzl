"""The machine that runs Bazel. It need not be able to run the toolchain, if its workers can."""

visibility("//...")

def runs_toolchain(ctx):
    """Whether the client can run the pinned programs, which are for Linux on x86-64."""
    return ctx.os.name == "linux" and ctx.os.arch in ["amd64", "x86_64"]

def unix_program(ctx, *names):
    """The first of these programs that the client has.

    Args:
        ctx: A repository rule's context.
        *names: Programs that do the same job.

    Returns:
        A `path`.
    """
    on_windows = ctx.os.name.startswith("windows")

    # Windows has a `find` of its own, which is something else. Bazel sets this variable to MSYS2's bash.
    shell = ctx.getenv("BAZEL_SH") if on_windows else None
    for name in names:
        program = ctx.path(shell).dirname.get_child(name + ".exe") if shell else ctx.which(name)
        if program and program.exists:
            return program
    fail("`%s` is not on PATH. %s" % (names[0], "Install MSYS2, and set BAZEL_SH to its bash.exe." if on_windows else "Install it."))
