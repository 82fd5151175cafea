# shellcheck shell=bash
# Finds the web tools and installs those that are missing into the user's cache folder. Sourced from the root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/opscope
wasm=wasm32-unknown-unknown
conda_rust=1.96.0
PATH=$cache/bin:$PATH

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

need_wasm_target() {
  [ ! -d "$(rustc --print target-libdir --target $wasm)" ] || return 0
  local prefix=$cache/rust-$conda_rust
  if [ ! -d "$prefix/lib/rustlib/$wasm" ] && has micromamba; then
    say "Installing Rust $conda_rust for wasm32, Trunk and wasm-opt in $prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      rust=$conda_rust rust-std-$wasm=$conda_rust trunk binaryen
  fi
  if [ -d "$prefix/lib/rustlib/$wasm" ]; then
    PATH=$prefix/bin:$PATH
  else
    say "Adding Rust's wasm32 target"
    rustup target add $wasm
  fi
}

need_packages() {
  [ ! node_modules/.package-lock.json -nt package-lock.json ] || return 0
  say "Installing npm packages"
  npm ci --no-audit --no-fund --loglevel error
}

# Building a tool takes far longer than any run of it, so only what reads and writes WebAssembly is optimised.
install_crate() {
  say "Building $1 (a few minutes, once)"
  CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off cargo install --quiet --locked --root "$cache" "$@" \
    --config=profile.release.package.{walrus,wasmparser,wasm-encoder,wasm-bindgen-cli-support}.opt-level=1
}

need_web_tools() {
  need_wasm_target
  need_packages
  has trunk || install_crate trunk --version '^0.21'
  # The command and the library must be of one version.
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    install_crate wasm-bindgen-cli --version "$version" --bin wasm-bindgen
  fi
  if ! has wasm-opt; then
    say "Installing wasm-opt"
    npm install --global --prefix "$cache" --no-audit --no-fund --loglevel error binaryen
  fi
}

can_install_debian() { has apt-get && [ "$(id -u)" = 0 ]; }

need_debian() {
  ! dpkg -s "$@" >/dev/null 2>&1 || return 0
  say "Installing $*"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# Sets CHROMIUM, unless the browser is Playwright's own, and FIREFOX if there is one.
need_browser() {
  if [ -z "${CHROMIUM:-}" ] && ! has chromium && can_install_debian; then need_debian chromium; fi
  CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v google-chrome || true)}
  export CHROMIUM
  export FIREFOX=${FIREFOX:-$(command -v firefox-esr || true)}
  if [ -z "$CHROMIUM" ]; then
    say "Installing Playwright's Chromium"
    npx playwright install chromium
  fi
}
