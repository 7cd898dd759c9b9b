"""Runs a binary's entry points on Vulkan, and checks what they write."""

load("//rules:providers.bzl", "ShaderBinaryInfo")
load("//rules/private/actions:shader_wgsl.bzl", "compile_wgsl")
load(":link_command.bzl", "LinkCommandInfo", "link_command")
load(":settings.bzl", "SettingInfo", "TARGET_SCOPE")

visibility("//...")

_DEVICES = ["lavapipe", "gpu"]

_BLENDS = ["alpha", "premultiplied", "additive", "multiply"]

_DEPTH_TESTS = ["less", "less_equal", "greater", "greater_equal", "always"]

# What the Vulkan loader and drivers read to find and choose a GPU.
_GPU_ENV = ["DISPLAY", "LD_LIBRARY_PATH", "VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LAYER_PATH", "WAYLAND_DISPLAY", "XDG_DATA_DIRS", "XDG_RUNTIME_DIR"]

def _device_flag_impl(ctx):
    if ctx.build_setting_value not in _DEVICES:
        fail("the test device cannot be `%s`. The choices: %s." % (ctx.build_setting_value, ", ".join(_DEVICES)))
    return [SettingInfo(value = ctx.build_setting_value)]

device_flag = rule(_device_flag_impl, attrs = TARGET_SCOPE, build_setting = config.string(flag = True))

def _sources(ctx, texts, files):
    """Joins an attribute of texts and one of files, as the runner takes them."""
    sources = dict(getattr(ctx.attr, texts))
    for key, target in getattr(ctx.attr, files).items():
        found = target[DefaultInfo].files.to_list()
        if key in sources:
            fail("`%s` is in both `%s` and `%s`" % (key, texts, files))
        if len(found) != 1:
            fail("`%s` takes one file for `%s`, but %s has %d" % (files, key, target.label, len(found)))
        sources[key] = {"file": found[0].short_path, "generated": not found[0].is_source or bool(found[0].owner.repo_name)}
    return sources

def _extents(ctx, attribute, most):
    values = getattr(ctx.attr, attribute)
    if len(values) > most or [value for value in values if value < 1]:
        fail("`%s` takes up to %d positive numbers, not %s" % (attribute, most, values))
    return values + [1] * (most - len(values))

def _shader_test_impl(ctx):
    if not (ctx.attr.expected or ctx.attr.expected_files or ctx.attr.expected_log):
        fail("the test checks nothing: give `expected`, `expected_files` or `expected_log`")
    tolerance = json.decode(ctx.attr.tolerance, default = None)
    if type(tolerance) not in ["int", "float"] or tolerance < 0:
        fail("`tolerance` takes a number such as \"0.001\", not \"%s\"" % ctx.attr.tolerance)

    shader = ctx.attr.shader[ShaderBinaryInfo]
    manifest, modules = shader.manifest.short_path, [shader.manifest, shader.module or shader.modules]
    if ctx.attr.wgsl:
        modules = [compile_wgsl(ctx, ctx.executable.wgsl_tool, shader)]
        manifest = modules[0].short_path + "/manifest.json"

    # Only a test that fails links again, to find panics.
    link = ctx.attr.shader[LinkCommandInfo] if LinkCommandInfo in ctx.attr.shader else LinkCommandInfo(words = [], files = [])

    case = ctx.actions.declare_file(ctx.label.name + ".case.json")
    ctx.actions.write(case, json.encode_indent(dict(
        manifest = manifest,
        inputs = _sources(ctx, "inputs", "input_files"),
        expected = _sources(ctx, "expected", "expected_files"),
        workgroups = _extents(ctx, "workgroups", 3),
        image_size = _extents(ctx, "image_size", 2),
        tolerance = tolerance,
        blend = ctx.attr.blend or None,
        depth_test = ctx.attr.depth_test or None,
        link = link.words,
        **{name: getattr(ctx.attr, name) for name in ["differing_pixels", "entry_points", "expected_log", "vertex_count"]}
    )))
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.executable._runner, is_executable = True)

    env = {"SHADER_RUN_CASE": case.short_path}
    on_gpu = ctx.attr._device[SettingInfo].value == "gpu"
    if not on_gpu:
        env["SHADER_RUN_LAVAPIPE"] = "../" + ctx.attr._lavapipe.label.repo_name + "/run"
    files = [case] + modules + link.files + ctx.files.input_files + ctx.files.expected_files + ([] if on_gpu else ctx.files._lavapipe)
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles(files)),
        RunEnvironmentInfo(environment = env, inherited_environment = _GPU_ENV if on_gpu else []),
        # The machine's driver is no input, so its results must not be shared.
        testing.ExecutionInfo({"external": "1", "no-cache": "1", "no-remote": "1", "no-sandbox": "1"} if on_gpu else {}),
    ]

SHADER_TEST_ATTRS = {
    "blend": attr.string(doc = "How a fragment mixes with the picture. By default it replaces the pixel.", values = [""] + _BLENDS),
    "depth_test": attr.string(doc = "How a fragment's depth must compare with the depth buffer's.", values = [""] + _DEPTH_TESTS),
    "differing_pixels": attr.int(doc = "How many pixels of a picture may be off by more than `tolerance`."),
    "entry_points": attr.string_list(doc = "What to run. By default all, if no two are of one stage."),
    "expected": attr.string_dict(doc = "From a parameter to the values that it must end with."),
    "expected_files": attr.string_keyed_label_dict(doc = "Like `expected`, from text, `.bin` or `.png` files.", allow_files = True),
    "expected_log": attr.string_list(doc = "Texts that `debug_printf!` or a panic must print."),
    "image_size": attr.int_list(doc = "The size of the picture drawn, and of an image without an input.", default = [256, 256]),
    "input_files": attr.string_keyed_label_dict(doc = "Like `inputs`, from text, `.bin` or `.png` files.", allow_files = True),
    "inputs": attr.string_dict(doc = "From a parameter to the values that it starts with."),
    "shader": attr.label(doc = "A `shader_binary`.", providers = [ShaderBinaryInfo], aspects = [link_command], mandatory = True),
    "tolerance": attr.string(doc = "How far a float or a colour channel may be off.", default = "0"),
    "vertex_count": attr.int(doc = "How many vertices to draw.", default = 3),
    "wgsl": attr.bool(doc = "Run the binary's WGSL in place of its SPIR-V."),
    "workgroups": attr.int_list(doc = "How many workgroups to dispatch, along up to three axes.", default = [1]),
}

_shader_test = rule(
    _shader_test_impl,
    attrs = SHADER_TEST_ATTRS | {
        "wgsl_tool": attr.label(executable = True, cfg = "exec"),
        "_device": attr.label(default = "//rules:test_device"),
        "_lavapipe": attr.label(default = "@rust_gpu_vulkan//:lavapipe"),
        "_runner": attr.label(default = "//tools:shader-run", executable = True, cfg = "exec"),
    },
    test = True,
)

def shader_test(name, size = "small", **kwargs):
    """Dispatches compute entry points in turn, then draws with the others, and compares the results.

    `bazel run NAME -- --update` rewrites the expected files.

    Args:
        name: The target's name.
        size: As for any test. `small` allows a minute, unless `timeout` says otherwise.
        **kwargs: The test's attributes, and those of every test.
    """
    _shader_test(name = name, size = size, wgsl_tool = Label("//tools:shader-wgsl") if kwargs.get("wgsl") else None, **kwargs)
