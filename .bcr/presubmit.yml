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
      shell_commands:
        - mkdir -p "$HOME/.local/bin"
        - curl --fail --location --output "$HOME/.local/bin/micromamba" https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64
        - chmod +x "$HOME/.local/bin/micromamba"
      build_targets: [//shaders/...]
