"""Describes shader crates to rust-analyzer."""

load("//rules:providers.bzl", "ShaderBinaryInfo", "ShaderLibraryInfo")
load("//rules/private/actions:shader_compile.bzl", "SHADER_LANGUAGE_FLAGS")
load(":crate.bzl", "STABLE_ROOT", "display_label")
load(":providers.bzl", "CrateInfo", "CrateSourceInfo", "ShaderTargetInfo")

visibility("//...")

_CratesInfo = provider(
    "The crates at and below a target.",
    fields = {
        "crates": "depset of string: each as JSON, with its dependencies by key. Dependencies come first.",
        "files": "depset of File: what they name.",
    },
)

_CRATE_ATTR = "-Zcrate-attr="

_EDGES = ["crate", "deps", "proc_macro_deps"]

# An editor cannot run rustc for this target, so these stand for `--print cfg`.
_SPIRV_CFGS = ['panic="abort"', 'target_arch="spirv"', 'target_endian="little"', 'target_os="none"', 'target_pointer_width="32"']

def _runfile(file, up = 0):
    return {"runfile": file.short_path, "up": up}

def _describe(target, crate):
    """Returns the crate's entry in rust-project.json, and the files that it names."""
    files = [crate.root]
    env = {name: value for name, value in crate.env.items() if STABLE_ROOT not in value}
    entry = {
        "cfg": ['feature="%s"' % feature for feature in crate.features] +
               [flag.removeprefix("--cfg=") for flag in crate.rustc_flags if flag.startswith("--cfg=")],
        "deps": [
            {"crate": str(extern.owner), "name": crate.aliases.get(extern.owner, extern.name)}
            for dep in crate.deps
            for extern in dep.externs
            if ShaderTargetInfo in target
        ],
        "display_name": crate.name,
        "edition": crate.edition,
        "env": env,
        "is_workspace_member": not (crate.package and crate.package.published),
        "key": str(crate.label),
        "root_module": _runfile(crate.root),
    }
    if crate.package:
        files.append(crate.package.manifests[0])
        env["CARGO_MANIFEST_DIR"] = _runfile(files[-1], up = 1)
    if crate.build_script:
        files += [crate.build_script.directives, crate.build_script.out_dir]
        entry["directives"] = _runfile(crate.build_script.directives)
        env["OUT_DIR"] = _runfile(crate.build_script.out_dir)
        entry["source"] = {"exclude_dirs": [], "include_dirs": [_runfile(crate.root, up = 1), env["OUT_DIR"]]}
    if ShaderTargetInfo in target:
        entry["cfg"] += _SPIRV_CFGS + ['target_env="%s"' % target[ShaderTargetInfo].target_env]
        entry["crate_attrs"] = [flag.removeprefix(_CRATE_ATTR) for flag in SHADER_LANGUAGE_FLAGS if flag.startswith(_CRATE_ATTR)]
    else:
        files.append(target[CrateInfo].externs[0].file)
        entry.update(is_proc_macro = True, is_workspace_member = False, proc_macro_dylib_path = _runfile(files[-1]))
    return entry, files

def _collect_crates_impl(target, ctx):
    if CrateSourceInfo in target and ShaderTargetInfo not in target:
        if target[CrateInfo].externs[0].crate_type != "proc-macro":
            return []
        below = []
    else:
        below = [dep[_CratesInfo] for edge in _EDGES for dep in getattr(ctx.rule.attr, edge, []) if _CratesInfo in dep]
    entry, files = _describe(target, target[CrateSourceInfo].crate) if CrateSourceInfo in target else (None, [])
    return [_CratesInfo(
        crates = depset([json.encode(entry)] if entry else [], transitive = [info.crates for info in below], order = "postorder"),
        files = depset(files, transitive = [info.files for info in below]),
    )]

_collect_crates = aspect(_collect_crates_impl, attr_aspects = _EDGES)

def _shader_rust_project_impl(ctx):
    infos = [target[_CratesInfo] for target in ctx.attr.targets]
    indices = {}
    crates = []
    for text in depset(transitive = [info.crates for info in infos], order = "postorder").to_list():
        crate = json.decode(text)

        # A crate built for several target environments is described once.
        if indices.setdefault(crate.pop("key"), len(crates)) == len(crates):
            crate["deps"] = [dep | {"crate": indices[dep["crate"]]} for dep in crate["deps"] if dep["crate"] in indices]
            crates.append(crate)
    if not crates:
        fail("`targets` holds no Rust crate, so %s has nothing to describe" % display_label(ctx.label))

    template = ctx.actions.declare_file(ctx.label.name + ".template.json")
    ctx.actions.write(template, json.encode({
        "crates": crates,
        "sysroot": _runfile(ctx.file._rustc, up = 2),
        "sysroot_src": _runfile(ctx.file._core_root, up = 3),
    }))
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.executable._writer, is_executable = True)
    files = depset([template, ctx.file._rustc, ctx.file._core_root], transitive = [info.files for info in infos])
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles(transitive_files = files)),
        RunEnvironmentInfo(environment = {"RUST_PROJECT_TEMPLATE": template.short_path}),
    ]

SHADER_RUST_PROJECT_ATTRS = {
    "targets": attr.label_list(
        doc = "Shader libraries and binaries. Their dependencies are described too.",
        providers = [[ShaderLibraryInfo], [ShaderBinaryInfo]],
        aspects = [_collect_crates],
        mandatory = True,
    ),
    "_core_root": attr.label(default = "@rust_gpu_host//:library/core/src/lib.rs", allow_single_file = True),
    "_rustc": attr.label(default = "@rust_gpu_host//:bin/rustc", allow_single_file = True),
    "_writer": attr.label(default = "//tools:shader-rust-project", executable = True, cfg = "exec"),
}

shader_rust_project = rule(
    _shader_rust_project_impl,
    doc = "`bazel run` writes `rust-project.json` at the root of the workspace, for rust-analyzer.",
    attrs = SHADER_RUST_PROJECT_ATTRS,
    executable = True,
)
