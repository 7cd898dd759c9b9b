"""The three toolchain types. Each builds on those before it, so none depends on itself."""

visibility("//...")

HOST = Label("//toolchain:host_type")
FRONT_END = Label("//toolchain:front_end_type")
SHADER = Label("//toolchain:shader_type")
