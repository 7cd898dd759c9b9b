# shellcheck shell=bash disable=SC2154
# rustc without LLVM, built from source.

# shellcheck source=toolchain/setup/cargo_build.sh
source "$setup_dir/cargo_build.sh"

build_from_source() {
  local host work=$1.work triple commit
  host=$(component host)
  triple=$(pin HOST_TRIPLE)
  commit=$(pin RUST_COMMIT)
  say "building rustc's libraries, once for this machine (about 18 minutes on 2 cores; resumes if interrupted)"
  if [[ ! -e $work/prepared ]]; then
    rm -rf "$work"
    mkdir -p "$work"
    fetch_compiler_source "$work"
    make_workspace "$work/unpacked" "$work/source"
    vendor_dependencies "$host" "$work/source/Cargo.toml" "$work/vendor"
    touch "$work/prepared"
  fi
  # With the stock version string, this rustc loads proc macros that the stock one compiled.
  build_with_cargo "$host" "$work" "$work/source/Cargo.toml" 310 \
    CARGO_PROFILE_RELEASE_OPT_LEVEL=2 SETUP_TARGET_FLAGS=-Zforce-unstable-if-unmarked \
    CFG_RELEASE="$(pin RUST)" CFG_RELEASE_CHANNEL=stable CFG_VERSION="$(pin RUST) (${commit:0:9} $(pin RUST_DATE))" \
    CFG_VER_HASH="$commit" CFG_VER_DATE="$(pin RUST_DATE)" CFG_COMPILER_HOST_TRIPLE="$triple" \
    RUSTC_INSTALL_BINDIR=bin CFG_LIBDIR_RELATIVE=lib DOC_RUST_LANG_ORG_CHANNEL="https://doc.rust-lang.org/$(pin RUST)" \
    -- --package rustc-main --features max_level_info

  local built=$work/target/$triple/release libraries=$1/lib/rustlib/$triple/lib
  mkdir -p "$1/bin" "$libraries" "$1/lib/rustlib/rustc-src/rust"
  cp "$host/lib/rustlib/$triple/lib"/{*.rlib,*.rmeta,libstd-*.so} "$libraries"
  cp "$built"/deps/{*.rlib,librustc_driver*.so} "$work"/target/release/deps/*.so "$libraries"
  cp "$built/rustc-main" "$1/bin"
  cp -r "$work/source/compiler" "$1/lib/rustlib/rustc-src/rust"
  rm -rf "$work"
}

# Leaves rustc's source in WORK/unpacked.
fetch_compiler_source() {
  local version
  version=$(pin RUST)
  require xz "Install xz-utils."
  if (cd "$1" && download_debs "rust-web-src=$(pin RUST_SOURCE_DEB)"); then
    check_sha256 "$1"/rust-web-src_*.deb "$(pin RUST_SOURCE_DEB_SHA256)"
    dpkg-deb --extract "$1"/rust-web-src_*.deb "$1/deb"
    mv "$1/deb/usr/src/rustc-$version" "$1/unpacked"
  else
    say "apt does not offer rustc $version's source here, so it has to be downloaded"
    download_from_rust "rustc-$version-src.tar.xz" "$1"
    mv "$1/rustc-$version-src.tar.xz" "$1/source.tar.xz"
    check_sha256 "$1/source.tar.xz" "$(pin RUST_SOURCE_TARBALL_SHA256)"
    mkdir "$1/unpacked"
    tar -xf "$1/source.tar.xz" -C "$1/unpacked" --strip-components=1 --exclude=llvm-project --exclude=vendor
  fi
}

# make_workspace FROM TO
make_workspace() {
  mkdir -p "$2/src" "$2/library"
  mv "$1"/{compiler,Cargo.lock} "$2"
  mv "$1"/src/{version,etc} "$2/src"
  mv "$1/library/proc_macro" "$2/library"
  cat >"$2/Cargo.toml" <<'TOML'
[workspace]
resolver = "2"
members = ["compiler/rustc"]
exclude = ["library", "compiler/rustc_codegen_cranelift", "compiler/rustc_codegen_gcc"]
TOML
}
