# shellcheck shell=bash
# SPIRV-Tools' programs in `bin/`, and in `link/` the libraries that `spirv-ld` links and loads.
# The copy inside the spirv-tools-sys crate is old enough to accept invalid modules, so only that
# crate's C shim is compiled, against these libraries.

build() {
  local host prefix
  host=$(component host)
  prefix=$host/bin/x86_64-conda-linux-gnu
  say "installing SPIRV-Tools $(pin SPIRV_TOOLS) (a few seconds)"
  conda_install "$1" "spirv-tools=$(pin SPIRV_TOOLS)" "libstdcxx=$(pin GCC)" "libgcc=$(pin GCC)"
  fetch_crate "$host" spirv-tools-sys "$(pin SPIRV_TOOLS_SYS)" "$1/crate"
  mkdir "$1/link"
  (
    cd "$1" || exit
    "$prefix-g++" -std=c++17 -O2 -fPIC -fno-exceptions -fno-rtti -Iinclude -c crate/src/c/opt.cpp -o shim.o
    "$prefix-ar" crsD link/libspirv-tools-shim.a shim.o
    cp -L lib/{libSPIRV-Tools.so,libSPIRV-Tools-opt.so,libstdc++.so.6,libgcc_s.so.1} link
    "$prefix-strip" --strip-unneeded link/*.so*
    echo 'INPUT(libstdc++.so.6)' >link/libstdc++.so
    rm -r crate shim.o
  )
}
