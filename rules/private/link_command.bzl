"""A binary's link, as a command that a test can run among its runfiles."""

visibility("//...")

LinkCommandInfo = provider(
    "How to link a binary again.",
    fields = {
        "files": "list of File: the linker and the objects.",
        "words": "list of string: the command, less its outputs, with paths from the root of the runfiles.",
    },
)

_OUTPUT_FLAGS = ("--output=", "--manifest=", "--failure-hint=")

# The linker finds its libraries beside it, and needs source text only to show errors.
_UNNEEDED_EXTENSIONS = ["runfiles", "spvsrc"]

def _as_runfile(word, runfiles):
    flag, equals, path = word.partition("=") if word.startswith("--") else ("", "", word)
    return flag + equals + runfiles.get(path, path)

def _link_command_impl(target, _ctx):
    links = [action for action in target.actions if action.mnemonic == "ShaderLink"]
    if not links:
        return []
    files = [file for file in links[0].inputs.to_list() if file.extension not in _UNNEEDED_EXTENSIONS]
    runfiles = {file.path: "./" + file.short_path for file in files}
    words = [_as_runfile(word, runfiles) for word in links[0].argv if not word.startswith(_OUTPUT_FLAGS)]
    return [LinkCommandInfo(files = files, words = words)]

link_command = aspect(_link_command_impl, doc = "Gives a `shader_binary` a `LinkCommandInfo`.")
