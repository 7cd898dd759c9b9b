package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/spirv-*"]))

filegroup(
    name = "libraries",
    srcs = glob(
        ["link/*"],
        exclude = ["link/libstdc++.so"],
    ),
)

filegroup(
    name = "licenses",
    srcs = glob(["licenses/**"]),
)
