package(default_visibility = ["//visibility:public"])

exports_files([
    "run/bin/glslang",
    "run/lavapipe.json",
])

filegroup(
    name = "lavapipe",
    srcs = glob(
        ["run/**"],
        exclude = ["run/**/*glslang*"],
    ),
)

filegroup(
    name = "glslang_libraries",
    srcs = glob([
        "run/lib/libSPIRV-Tools*",
        "run/lib/libgcc_s*",
        "run/lib/libglslang*",
        "run/lib/libstdc++*",
    ]),
)
