"""The rules and providers of rules_rust_gpu."""

load("//rules/private:lints.bzl", _shader_clippy_aspect = "shader_clippy_aspect", _shader_rustfmt_aspect = "shader_rustfmt_aspect")
load("//rules/private:shader_binary.bzl", _shader_binary = "shader_binary")
load("//rules/private:shader_embed.bzl", _shader_embed = "shader_embed")
load("//rules/private:shader_import.bzl", _shader_import = "shader_import")
load("//rules/private:shader_library.bzl", _shader_library = "shader_library")
load("//rules/private:shader_macros.bzl", _shader_build_script = "shader_build_script", _shader_proc_macro = "shader_proc_macro")
load("//rules/private:shader_rust_project.bzl", _shader_rust_project = "shader_rust_project")
load("//rules/private:shader_test.bzl", _shader_test = "shader_test")
load("//rules/private:shader_unit_test.bzl", _shader_unit_test = "shader_unit_test")
load("//rules/private:shader_write_back.bzl", _shader_write_back = "shader_write_back")
load(":providers.bzl", _ShaderBinaryInfo = "ShaderBinaryInfo", _ShaderLibraryInfo = "ShaderLibraryInfo")

shader_binary = _shader_binary
shader_build_script = _shader_build_script
shader_embed = _shader_embed
shader_import = _shader_import
shader_library = _shader_library
shader_proc_macro = _shader_proc_macro
shader_rust_project = _shader_rust_project
shader_test = _shader_test
shader_unit_test = _shader_unit_test
shader_write_back = _shader_write_back

shader_clippy_aspect = _shader_clippy_aspect
shader_rustfmt_aspect = _shader_rustfmt_aspect

ShaderBinaryInfo = _ShaderBinaryInfo
ShaderLibraryInfo = _ShaderLibraryInfo
