"""The rules' own tables, as JSON for the test."""

load("//rules/private:capability_names.bzl", "CAPABILITIES")
load("//rules/private:crate.bzl", "CRATE_ATTRS")
load("//rules/private:link_options.bzl", "DUMPS", "LINK_OPTIONS")
load("//toolchain/cargo:crate_set.bzl", "ANNOTATION_ATTRS", "SET_ATTRS")
load("//toolchain/private:target_spec.bzl", "TARGET_ENVS", "target_spec")

TABLES = json.encode({
    "capabilities": CAPABILITIES,
    "cargo_attributes": SET_ATTRS.keys() + ANNOTATION_ATTRS.keys(),
    "crate_attributes": CRATE_ATTRS.keys(),
    "dumps": DUMPS,
    "options": {name: {"choices": option.choices, "flag": option.flag} for name, option in LINK_OPTIONS.items()},
    "targets": {env: target_spec(env) for env in TARGET_ENVS},
})
