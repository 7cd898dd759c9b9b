"""The actions whose outputs a checkout of these rules hands over to the modules that depend on it.

Bazel gives a root module other paths than a dependency, so no cache can do that. `//toolchain/handover` packs the
outputs. Shader crates record labels and paths, so the checkout compiles these under the names that a dependent uses.
"""

load("//toolchain/private:target_spec.bzl", "DEFAULT_TARGET_ENV")
load(":settings.bzl", "SettingInfo", "spirv_target_env")
load(":toolchain_types.bzl", "FRONT_END", "HOST")

visibility("//...")

PINNED_SHADER_TOOLCHAIN = Label("//toolchain:pinned_shader")

_FRONT_END = Label("//front_end")
_CRATE_SET = Label("@rust_gpu_crates_0_11//:all").repo_name
_CORE_SOURCES = Label("@rust_gpu_host//:all").repo_name

# Our repository's name as a dependency. As the root it has none, and its extensions' repositories lack this prefix.
_DEPENDENCY = "rules_rust_gpu+"
_PREFIX = "" if _FRONT_END.repo_name else _DEPENDENCY

REMAP_FLAGS = ["--remap-path-prefix=external/%s=external/%s%s" % (name, _PREFIX, name) for name in [_CORE_SOURCES, _CRATE_SET] if _PREFIX]

def crate_owner(label):
    """A crate's label as its identity records it."""
    is_handed_over = label == PINNED_SHADER_TOOLCHAIN or label.repo_name == _CRATE_SET
    return str(label).replace("@@", "@@" + _PREFIX) if is_handed_over else str(label)  # buildifier: disable=canonical-repository

def handover_path(file):
    """Where one of our outputs lies in the handover: at its `short_path` in a dependent, less the `../`."""
    path = file.short_path
    return _PREFIX + path.removeprefix("../") if path.startswith("../") else "%s/%s" % (_DEPENDENCY, path)

def is_default_build(ctx, spec):
    """Whether shader crates are compiled in the only way that is handed over.

    Args:
        ctx: The context of a rule with `SHADER_SETTINGS_ATTRS` and the front end toolchain.
        spec: The shader toolchain's target specification.

    Returns:
        A bool.
    """
    has_pinned_tools = spec.owner == PINNED_SHADER_TOOLCHAIN and ctx.toolchains[FRONT_END].backend.owner == _FRONT_END
    return has_pinned_tools and spirv_target_env(ctx) == DEFAULT_TARGET_ENV and not ctx.attr._rustc_flags[SettingInfo].value

def take_over(ctx, outputs):
    """Links an action's outputs to the checkout's, if it has them all.

    Args:
        ctx: The context of a rule with the host toolchain.
        outputs: Files.

    Returns:
        Whether it did, so that the action is not needed.
    """
    built = [ctx.toolchains[HOST].handover.get(output.short_path) for output in outputs]
    if None in built:
        return False
    for output, file in zip(outputs, built):
        ctx.actions.symlink(output = output, target_file = file)
    return True
