# shellcheck shell=bash
# Vulkan on the CPU, for tests. `run/` holds lavapipe, the loader, the validation layer and glslang
# beside the libraries that they load, and works wherever it is copied to.

build() {
  local run=$1/run library
  say "installing lavapipe $(pin LAVAPIPE) and glslang $(pin GLSLANG) (under a minute)"
  conda_install "$1" "mesa-lavapipe=$(pin LAVAPIPE)" "libvulkan-loader=$(pin VULKAN_LOADER)" \
    "vulkan-validation-layers=$(pin VULKAN_VALIDATION)" "glslang=$(pin GLSLANG)"

  local roots=("$1"/lib/{libvulkan.so.1,libvulkan_lvp.so,libVkLayer_khronos_validation.so})
  mkdir -p "$run/bin" "$run/lib"
  ln -L "$1/bin/glslang" "$run/bin"
  ln -L "${roots[@]}" "$run/lib"
  ldd "${roots[@]}" "$1/bin/glslang" | sed -n 's/^\t\([^ /]*\) => .*/\1/p' | sort -u | while read -r library; do
    if [[ -e $1/lib/$library ]]; then ln -L "$1/lib/$library" "$run/lib"; fi
  done
  relocate_manifest "$1/share/vulkan/icd.d/lvp_icd.x86_64.json" >"$run/lavapipe.json"
  mkdir "$run/layers"
  relocate_manifest "$1/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" ../ >"$run/layers/validation.json"
}

# The loader resolves a relative `library_path` from the manifest's own directory.
# relocate_manifest FILE [PREFIX]
relocate_manifest() { sed -E "s|(\"library_path\": \")([^\"]*/)?|\\1${2:-}lib/|" "$1"; }
