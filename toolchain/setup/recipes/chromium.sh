# shellcheck shell=bash
# `bin/chromium`, for the test of WGSL. It is Debian's headless one, unpacked with the libraries that this machine lacks.
# Debian keeps only its latest versions, so there is no pin.

build() {
  local package options=(-qq -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt" -o Dir::Cache::Archives=archives
    -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
  require apt-get "The test of WGSL in Chromium needs Debian."
  say "installing Chromium (about a minute)"
  mkdir -p "$1/bin" "$1"/apt/{archives,lists}/partial
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --download-only --no-install-recommends --reinstall chromium-headless-shell chromium-common
  for package in "$1"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$1"; done
  rm -r "$1/apt"
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$1/lib/x86_64-linux-gnu:$1/usr/lib/x86_64-linux-gnu:$1/usr/lib/x86_64-linux-gnu/pulseaudio" \
    "$1/usr/lib/chromium/chromium-headless-shell" >"$1/bin/chromium"
  chmod +x "$1/bin/chromium"
}
