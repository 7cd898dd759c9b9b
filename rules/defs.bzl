"""The rules and providers of rules_rust_gpu."""

load("//rules/private:shader_binary.bzl", _shader_binary = "shader_binary")
load("//rules/private:shader_library.bzl", _shader_library = "shader_library")
load("//rules/private:shader_macros.bzl", _shader_build_script = "shader_build_script", _shader_proc_macro = "shader_proc_macro")
load("//rules/private:shader_write_back.bzl", _shader_write_back = "shader_write_back")
load(":providers.bzl", _ShaderBinaryInfo = "ShaderBinaryInfo", _ShaderLibraryInfo = "ShaderLibraryInfo")

shader_binary = _shader_binary
shader_build_script = _shader_build_script
shader_library = _shader_library
shader_proc_macro = _shader_proc_macro
shader_write_back = _shader_write_back

ShaderBinaryInfo = _ShaderBinaryInfo
ShaderLibraryInfo = _ShaderLibraryInfo
