# shellcheck shell=bash
# An object that replaces `malloc` in `spirv-ld`. A Rust global allocator would not reach SPIRV-Tools,
# which does most of the allocating, and conda-forge's build replaces nothing.

build() {
  local host
  host=$(component host)
  say "compiling mimalloc $(pin MIMALLOC_SYS) (a few seconds)"
  mkdir -p "$1/link"
  fetch_crate "$host" libmimalloc-sys "$(pin MIMALLOC_SYS)" "$1/crate"
  (
    cd "$1" || exit
    # Huge pages would double the memory of a small link. Small arenas fit under a limit on address space.
    "$host/bin/x86_64-conda-linux-gnu-gcc" -O3 -fPIE -fno-builtin-malloc -DNDEBUG -DMI_MALLOC_OVERRIDE \
      -DMI_DEFAULT_ALLOW_THP=0 -DMI_DEFAULT_ARENA_RESERVE=65536 \
      -Icrate/mimalloc/include -c crate/mimalloc/src/static.c -o link/mimalloc.o
    copy_crate_licenses licenses/mimalloc crate/mimalloc
    rm -r crate
  )
}
