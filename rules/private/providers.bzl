"""Providers that only these rules share."""

visibility("//...")

CrateInfo = provider(
    "What rustc needs in order to use some crates: one for a library, any number for a group.",
    fields = {
        "crate_sets": "depset of string: the `crates.from_cargo` sets whose `spirv-std` they use, for SPIR-V.",
        "externs": "list of struct(name, owner, file, crate_type, for_spirv, build_script, checks): the crates themselves.",
        "libraries": "depset of File: their metadata, rlibs or proc macros, and those of their dependencies.",
        "native_libraries": "depset of File: C libraries that a host program has to link.",
        "remappings": "depset of struct(file, path, shown): how their source paths are shown. See `crate.bzl`.",
        "sources": "depset of File: their and their dependencies' sources, whose text the front end embeds.",
    },
)

CrateSourceInfo = provider(
    "A crate before it is compiled, for rules that compile it in another way: tests, lints, editors.",
    fields = {"crate": "The struct that `new_crate` returns."},
)

ShaderTargetInfo = provider(
    "What a shader crate is compiled for, for lints and editors.",
    fields = {
        "target": "The struct that `shader_target` returns.",
        "target_env": "string",
    },
)

BuildScriptInfo = provider(
    "What running a build script left.",
    fields = {
        "directives": "File: its cfgs, environment and metadata.",
        "links": "string: the name under which dependents' scripts see its metadata, or empty.",
        "out_dir": "File: its `OUT_DIR`.",
    },
)

CargoPackageInfo = provider(
    "Where a crate's package lies, and what its manifest says.",
    fields = {
        "crate_set": "string: the name of its `crates.from_cargo`.",
        "directory": "string: `CARGO_MANIFEST_DIR`, from the action's root.",
        "env": "dict: `CARGO_PKG_*`, and the `[env]` of Cargo's configuration.",
        "lint_flags": "list of string: its `[lints]`, as rustc takes them.",
        "manifests": "list of File: its own, then its workspace's if that is another.",
        "member": "bool: it belongs to the set's workspace.",
        "published": "bool: it comes from a registry or git, so its warnings are not the user's.",
        "shown_directories": "dict: from a directory of links to the one that messages should show.",
        "source_trees": "list of File: directories and files that hold all its sources, or empty.",
    },
)

FrontEndDumpsInfo = provider(
    "A shader crate's dumps, made by compiles that may fail.",
    fields = {
        "mir": "File: a directory.",
        "module_on_panic": "File: a directory.",
        "object": "struct(object, source_text): from the compile behind `module_on_panic`; empty files if it failed.",
    },
)
