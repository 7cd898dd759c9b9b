"""The rules' own tables, as JSON for the test."""

load("//rules/private:capability_names.bzl", "CAPABILITIES")
load("//rules/private:crate.bzl", "CRATE_ATTRS")
load("//rules/private:link_options.bzl", "DUMPS", "LINK_OPTIONS")
load("//rules/private:shader_binary.bzl", "SHADER_BINARY_ATTRS")
load("//rules/private:shader_embed.bzl", "SHADER_EMBED_ATTRS")
load("//rules/private:shader_import.bzl", "SHADER_IMPORT_ATTRS")
load("//rules/private:shader_rust_project.bzl", "SHADER_RUST_PROJECT_ATTRS")
load("//rules/private:shader_test.bzl", "SHADER_TEST_ATTRS")
load("//rules/private:shader_unit_test.bzl", "SHADER_UNIT_TEST_ATTRS")
load("//toolchain/cargo:crate_set.bzl", "ANNOTATION_ATTRS", "SET_ATTRS")
load("//toolchain/private:target_spec.bzl", "TARGET_ENVS", "target_spec")

# The page that describes each.
_ATTRIBUTES = {
    "cargo": SET_ATTRS | ANNOTATION_ATTRS,
    "editors": SHADER_RUST_PROJECT_ATTRS,
    "embedding": SHADER_EMBED_ATTRS,
    "rules": CRATE_ATTRS | SHADER_BINARY_ATTRS,
    "testing": SHADER_TEST_ATTRS | SHADER_UNIT_TEST_ATTRS,
    "variants": SHADER_IMPORT_ATTRS,
}

TABLES = json.encode({
    "attributes": {page: [name for name in attrs if not name.startswith("_")] for page, attrs in _ATTRIBUTES.items()},
    "capabilities": CAPABILITIES,
    "dumps": DUMPS,
    "options": {name: {"choices": option.choices, "flag": option.flag} for name, option in LINK_OPTIONS.items()},
    "targets": {env: target_spec(env) for env in TARGET_ENVS},
})
