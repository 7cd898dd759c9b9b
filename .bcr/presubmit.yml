bcr_test_module:
  module_path: examples/consumer
  matrix:
    platform: [debian11, ubuntu2204]
    bazel: [9.x]
  tasks:
    build_shaders:
      name: Build the example consumer
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets: [//shaders/...]
