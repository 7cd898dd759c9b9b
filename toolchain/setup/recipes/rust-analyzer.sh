# shellcheck shell=bash
# `bin/rust-analyzer`, for the test of `rust-project.json`. conda-forge has none, so it is Debian's,
# unpacked with the libraries that a base system lacks. Where apt does not offer it, it is the one on PATH.

build() {
  local rust version package libraries=(libllvm22 libbsd0 libedit2 libicu72 libxml2 libz3-4)
  rust=$(pin RUST)
  version=$(pin RUST_SOURCE_DEB)
  say "installing rust-analyzer (under a minute)"
  mkdir -p "$1/bin" "$1/deb"
  if (cd "$1/deb" && download_debs {rust-web-analyzer,"libstd-rust-web-${rust%.*}"}"=$version" "${libraries[@]}"); then
    for package in "$1"/deb/*.deb; do dpkg-deb --extract "$package" "$1"; done
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$1/usr/lib/x86_64-linux-gnu" \
      "$1/usr/bin/rust-analyzer" >"$1/bin/rust-analyzer"
    chmod +x "$1/bin/rust-analyzer"
  else
    require rust-analyzer "apt does not offer it here. Install it, with \`rustup component add rust-analyzer\` for one."
    ln -s "$(command -v rust-analyzer)" "$1/bin"
  fi
  rm -r "$1/deb"
}
