"""The SPIR-V targets, and rustc's description of each."""

load("//rules/private:toolchain_types.bzl", "FRONT_END")

visibility("//...")

DEFAULT_TARGET_ENV = "vulkan1.2"

TARGET_ENVS = (
    ["vulkan1.%d" % minor for minor in range(5)] +
    ["vulkan1.1spv1.4"] +
    ["spv1.%d" % minor for minor in range(7)] +
    ["opengl4.%d" % minor for minor in [0, 1, 2, 3, 5]] +
    ["naga-wgsl"]
)

def _front_end_spelling(target_env):
    return "vulkan1.1-spv1.4" if target_env == "vulkan1.1spv1.4" else target_env

def target_triple(target_env):
    return "spirv-unknown-" + _front_end_spelling(target_env)

def target_spec(target_env):
    """rust-gpu's front end refuses any specification but this one.

    Args:
        target_env: One of `TARGET_ENVS`.

    Returns:
        What `TRIPLE.json` must hold, as a dict.
    """
    return {
        "allows-weak-linkage": False,
        "arch": "spirv",
        "crt-objects-fallback": "false",
        "crt-static-allows-dylibs": True,
        "crt-static-respected": True,
        "data-layout": "e-m:e-p:32:32:32-i64:64-n8:16:32:64",
        "dll-prefix": "",
        "dll-suffix": ".spv.json",
        "dynamic-linking": True,
        "emit-debug-gdb-scripts": False,
        "env": _front_end_spelling(target_env),
        "linker-flavor": "unix",
        "linker-is-gnu": False,
        "llvm-target": target_triple(target_env),
        "main-needs-argc-argv": False,
        "metadata": {field: None for field in ["description", "host_tools", "std", "tier"]},
        "panic-strategy": "abort",
        "simd-types-indirect": False,
        "target-pointer-width": 32,
    }

def write_target_spec(ctx, target_env):
    """Writes the chosen front end's specification, under the name that rustc takes for the target's triple."""
    additions = {} if ctx.toolchains[FRONT_END].is_rust_gpu else {"max-atomic-width": 64}
    spec = ctx.actions.declare_file("%s.target/%s.json" % (ctx.label.name, target_triple(target_env)))
    ctx.actions.write(spec, json.encode_indent(target_spec(target_env) | additions))
    return spec
