"""Build settings, and the transitions that set them."""

load("//toolchain/private:target_spec.bzl", "DEFAULT_TARGET_ENV")

visibility("//...")

# The `target_env` in which shader crates compile for the host instead.
CPU = "cpu"

# The same, but a workspace member stands for its unit tests, with their `[dev-dependencies]`.
UNIT_TEST = "unit-test"

_TARGET_ENV = str(Label("//rules/private:target_env"))
_MODE = "//command_line_option:compilation_mode"

SettingInfo = provider("A build setting's value.", fields = ["value"])

# Bazel resets such a setting on the way to the exec configuration, so it never rebuilds a tool. A default would not count.
TARGET_SCOPE = {"scope": attr.string(mandatory = True, values = ["target"])}

string_setting = rule(
    lambda ctx: [SettingInfo(value = ctx.build_setting_value)],
    attrs = TARGET_SCOPE,
    build_setting = config.string(),
)

def _arguments_flag_impl(ctx):
    words = [word for value in ctx.build_setting_value for word in value.replace("\t", " ").replace("\n", " ").split(" ")]
    return [SettingInfo(value = [word for word in words if word])]

arguments_flag = rule(
    _arguments_flag_impl,
    doc = "A repeatable flag whose values are split at white space, as rust-gpu splits its environment variables.",
    attrs = TARGET_SCOPE,
    build_setting = config.string_list(flag = True, repeatable = True),
)

def _choice_flag_impl(ctx):
    if ctx.build_setting_value not in ctx.attr.values:
        fail("`%s` cannot be `%s`. The choices: %s." % (ctx.label.name, ctx.build_setting_value, ", ".join(ctx.attr.values)))
    return [SettingInfo(value = ctx.build_setting_value)]

choice_flag = rule(_choice_flag_impl, attrs = TARGET_SCOPE | {"values": attr.string_list()}, build_setting = config.string(flag = True))

bool_flag = rule(
    lambda ctx: [SettingInfo(value = ctx.build_setting_value)],
    doc = "A flag that also reaches the exec configuration, where proc macros and build scripts are compiled.",
    attrs = {"scope": attr.string(mandatory = True, values = ["universal"])},
    build_setting = config.bool(flag = True),
)

SHADER_SETTINGS_ATTRS = {
    "_early_metadata": attr.label(default = "//rules:early_metadata"),
    "_incremental": attr.label(default = "//rules:incremental"),
    "_rustc_flags": attr.label(default = "//rules:rustc_flags"),
    "_target_env": attr.label(default = "//rules/private:target_env"),
}

def is_for_cpu(ctx):
    return ctx.attr._target_env[SettingInfo].value in [CPU, UNIT_TEST]

def follows_cargo_on_edits(ctx, package):
    """Whether a package's build script is compiled and run again only when Cargo would do so."""
    return bool(package and not package.published and ctx.attr._incremental[SettingInfo].value)

def spirv_target_env(ctx):
    return DEFAULT_TARGET_ENV if is_for_cpu(ctx) else ctx.attr._target_env[SettingInfo].value

# The mode is part of every output path, so pinning it lets all modes share their crates. Other flags are left
# alone: a flag that differs from the command line's changes output paths too. A library under test has plain
# libraries as its dependencies.
pin_mode = transition(
    implementation = lambda settings, _attr: {_MODE: "fastbuild", _TARGET_ENV: settings[_TARGET_ENV].replace(UNIT_TEST, CPU)},
    inputs = [_TARGET_ENV],
    outputs = [_MODE, _TARGET_ENV],
)

to_target_env = transition(
    implementation = lambda _settings, attr: {_TARGET_ENV: attr.target_env},
    inputs = [],
    outputs = [_TARGET_ENV],
)

to_cpu = transition(
    implementation = lambda _settings, _attr: {_TARGET_ENV: CPU},
    inputs = [],
    outputs = [_TARGET_ENV],
)

to_unit_test = transition(
    implementation = lambda _settings, _attr: {_TARGET_ENV: UNIT_TEST},
    inputs = [],
    outputs = [_TARGET_ENV],
)
