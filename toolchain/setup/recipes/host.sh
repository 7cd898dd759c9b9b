# shellcheck shell=bash
# Stock Rust and a C++ compiler, and in `link/` what rust-lld needs to link without a gcc.

build() {
  say "installing Rust $(pin RUST) (under a minute)"
  conda_install "$1" "rust=$(pin RUST)" "rust-src=$(pin RUST)" "gxx_impl_linux-64=$(pin GCC)" \
    "sysroot_linux-64=$(pin GLIBC)"
  cp -r "$1"/share/doc/{cargo,clippy,rust,rustfmt} "$1/licenses"

  local sysroot=$1/x86_64-conda-linux-gnu/sysroot gcc link=$1/link library
  gcc=$1/lib/gcc/x86_64-conda-linux-gnu/$(pin GCC)
  mkdir "$link"
  cp -L "$sysroot"/usr/lib64/{Scrt1.o,crti.o,crtn.o,libc_nonshared.a} "$gcc"/{crtbeginS.o,crtendS.o,libgcc.a} \
    "$sysroot"/lib64/{libc.so.6,ld-linux-x86-64.so.2} "$1/lib/libgcc_s.so.1" "$link"
  for library in libm.so.6 libdl.so.2 librt.so.1 libutil.so.1 libpthread.so.0; do
    cp -L "$sysroot/lib64/$library" "$link/${library%.*}"
  done
  # The stock scripts name absolute paths; these find their members through `-L`.
  echo 'GROUP(libc.so.6 libc_nonshared.a AS_NEEDED(ld-linux-x86-64.so.2))' >"$link/libc.so"
  echo 'GROUP(libgcc_s.so.1 libgcc.a)' >"$link/libgcc_s.so"
  echo '-l:crti.o -l:crtbeginS.o -l:crtendS.o -l:crtn.o' >"$link/common.args"
  echo '-l:Scrt1.o --dynamic-linker=/lib64/ld-linux-x86-64.so.2' >"$link/program.args"
}
