"""A binary as source code for a host program."""

load("//rules:providers.bzl", "ShaderBinaryInfo")
load("//rules/private/actions:rustc.bzl", "PATH_MAPPING")

visibility("//...")

def _shader_embed_impl(ctx):
    out = ctx.outputs.out
    if out.extension not in ["rs", "h"]:
        fail("`out` ends in `.rs` for Rust or in `.h` for C and C++, not in `.%s`" % out.extension)
    shader = ctx.attr.shader[ShaderBinaryInfo]
    ctx.actions.run(
        executable = ctx.executable._embed,
        arguments = [ctx.actions.args().add(shader.manifest).add(out)],
        inputs = [file for file in [shader.manifest, shader.module, shader.modules, shader.wgsl] if file],
        outputs = [out],
        execution_requirements = PATH_MAPPING,
        mnemonic = "ShaderEmbed",
        progress_message = "Embedding shader %{label}",
    )

SHADER_EMBED_ATTRS = {
    "out": attr.output(doc = "The file to write: `NAME.rs` or `NAME.h`.", mandatory = True),
    "shader": attr.label(doc = "A `shader_binary`.", providers = [ShaderBinaryInfo], mandatory = True),
    "_embed": attr.label(default = "//tools:shader-embed", executable = True, cfg = "exec"),
}

shader_embed = rule(
    _shader_embed_impl,
    doc = "Writes a Rust module or a C header with a binary's words, entry point names and binding numbers.",
    attrs = SHADER_EMBED_ATTRS,
)
