"""The attributes that both a compile and a link read."""

load(":capability_names.bzl", "CAPABILITIES")
load(":choices.bzl", "check_choices")

visibility("//...")

CAPABILITY_ATTRS = {
    "capabilities": attr.string_list(doc = "The SPIR-V capabilities that the target may use, such as `Int8`."),
    "extensions": attr.string_list(doc = "The SPIR-V extensions that it may use, such as `SPV_KHR_shader_clock`."),
}

def target_features(ctx):
    """Checks `CAPABILITY_ATTRS`.

    Args:
        ctx: The rule's context.

    Returns:
        Their values, as rustc's target features.
    """
    check_choices("capabilities", ctx.attr.capabilities, CAPABILITIES)
    for extension in ctx.attr.extensions:
        if not extension.startswith("SPV_") or not extension.replace("_", "").isalnum():
            fail("`extensions` cannot hold `%s`: it takes SPIR-V's names, such as `SPV_KHR_shader_clock`" % extension)
    return sorted(set(ctx.attr.capabilities + ["ext:" + extension for extension in ctx.attr.extensions]))
