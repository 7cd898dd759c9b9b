"""What shader targets give to the rules that depend on them."""

ShaderLibraryInfo = provider(
    "A crate's object, and those of its dependencies.",
    fields = {
        "object": "File: the crate's `.spvo`.",
        "transitive_objects": "depset of File: that object and every dependency's, `core` included.",
        "transitive_source_texts": "depset of File: the `.spvsrc` beside each of those objects.",
    },
)

ShaderBinaryInfo = provider(
    "The outputs of a `shader_binary`.",
    fields = {
        "manifest": "File: `NAME.json`.",
        "module": "File: `NAME.spv`, or None with `multimodule`.",
        "modules": "File: the directory `NAME.spvs`, or None without `multimodule`.",
        "target_env": "string: the environment that the modules are for.",
        "wgsl": "File: `NAME.wgsl`, or with `multimodule` the directory `NAME.wgsls`. None without `wgsl`.",
    },
)
