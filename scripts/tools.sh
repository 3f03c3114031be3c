# shellcheck shell=bash
# Finds or installs what ./dev needs: what is installed first, then conda-forge, then the tool's own
# installer. Sourced from the top of the checkout.

cache=${RECOUNT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/recount}
mkdir -p "$cache/bin"
cache=$(cd "$cache" && pwd)
export PATH=$cache/bin:$PATH:$HOME/.cargo/bin
export CARGO_TARGET_DIR=$cache/target/native
export RECOUNT_PYTHON=$cache/python/bin/python

least_rust=$(sed -n 's/^rust-version = "1\.\([0-9]*\)"/\1/p' Cargo.toml)
# The first release for which conda-forge has both the compiler and its wasm32 library.
conda_rust=1.96.0
least_node=22
# The folder of a compiler that can build for wasm32, if the one on PATH cannot.
wasm_rust=

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2 && exit 1; }
have() { command -v "$1" >/dev/null; }

# from_conda NAME PACKAGE...: installs the packages into a folder of their own, once.
from_conda() {
  local folder=$cache/conda-$1 manager
  shift
  [[ -e $folder/.complete ]] && return
  manager=$(command -v micromamba || command -v mamba || command -v conda) || return
  say "Installing $* from conda-forge"
  rm -rf "$folder"
  "$manager" create --quiet --yes --prefix "$folder" --override-channels -c conda-forge "$@" >&2 || return
  touch "$folder/.complete"
}

# link FOLDER PROGRAM...: puts those programs, and nothing else of the folder, on PATH.
link() {
  local folder=$1 program
  shift
  for program in "$@"; do ln -sf "$folder/bin/$program" "$cache/bin/$program"; done
  hash -r
}

# install_program FROM TO: replacing the name, not the bytes, leaves a running copy alone.
install_program() {
  mkdir -p "$(dirname "$2")"
  cp "$1" "$2.new"
  mv "$2.new" "$2"
}

from_debian() {
  local as_root=()
  have apt-get || return
  if ((EUID != 0)); then have sudo && as_root=(sudo) || return; fi
  say "Installing $* with apt-get"
  ${as_root[@]+"${as_root[@]}"} apt-get update -qq &&
    ${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >&2
}

from_cargo() {
  say "Compiling $1, which takes a few minutes once"
  CARGO_TARGET_DIR=$cache/target/tools cargo install --quiet --debug --force --root "$cache/cargo" "$@"
}

need() {
  local tool
  for tool in "$@"; do
    have "$tool" && continue
    if from_conda "$tool" "$tool"; then
      link "$cache/conda-$tool" "$tool"
    elif [[ $tool == trunk || $tool == wasm-pack || $tool == cargo-deny ]]; then
      from_cargo "$tool" --locked && link "$cache/cargo" "$tool"
    else
      from_debian "$tool" || true
    fi
    have "$tool" || fail "$tool is missing; install it, or install micromamba so that ./dev can"
  done
}

conda_compiler() {
  from_conda rust "rust=$conda_rust" "rust-std-wasm32-unknown-unknown=$conda_rust"
}

rust_is_recent() {
  have cargo && (($(rustc --version | cut -d . -f 2) >= least_rust))
}

need_rust() {
  if ! rust_is_recent; then
    if conda_compiler; then
      PATH=$cache/conda-rust/bin:$PATH
    elif have rustup; then
      say "Installing the stable Rust toolchain with rustup"
      rustup toolchain install stable && export RUSTUP_TOOLCHAIN=stable
    fi
    rust_is_recent || fail "Rust 1.$least_rust or later is needed; install rustup or micromamba"
  fi
  have cc || from_debian build-essential || fail "a C compiler is needed; install your system's build tools"
  # Cargo goes by modification times, which say nothing between two checkouts that share its cache.
  if [[ $(cat "$cache/checkout" 2>/dev/null) != "$PWD" ]]; then
    rm -rf "$cache"/target/*/*/.fingerprint/recount* "$cache"/target/*/*/*/.fingerprint/recount*
    echo "$PWD" >"$cache/checkout"
  fi
}

need_wasm_target() {
  [[ -d $(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown ]] && return
  if conda_compiler; then
    wasm_rust=$cache/conda-rust/bin:
  else
    say "Adding the wasm32 target with rustup"
    rustup target add wasm32-unknown-unknown || fail "Rust's wasm32 target is needed; install rustup or micromamba"
  fi
}

# The command must be exactly the version of the library.
has_bindgen() {
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  hash -r
  [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version" ]]
}

# Builds our stand-in for it. Naming recount gives the two the same dependencies, compiled once.
need_bindgen() {
  has_bindgen && return
  cargo build --locked -p recount -p recount-bindgen --bin recount-bindgen
  install_program "$CARGO_TARGET_DIR/debug/recount-bindgen" "$cache/bin/wasm-bindgen"
  hash -r
}

need_site_tools() {
  need_wasm_target
  need trunk wasm-pack
  # It only makes the site smaller, so the build goes on without it.
  if ! have wasm-opt && from_conda binaryen binaryen; then link "$cache/conda-binaryen" wasm-opt; fi
  need_bindgen
}

with_wasm() {
  PATH=$wasm_rust$PATH CARGO_TARGET_DIR=$cache/target/wasm "$@"
}

need_node() {
  have node && (($(node -p 'parseInt(process.versions.node)') >= least_node)) && return
  from_conda node "nodejs>=$least_node" || fail "Node $least_node or later is needed; install it, or install micromamba"
  link "$cache/conda-node" node npm npx
}

need_test_packages() {
  need_node
  if ! cmp -s tests/package-lock.json tests/node_modules/.installed; then
    say "Installing the tests' npm packages"
    (cd tests && npm ci --ignore-scripts --no-audit --no-fund --prefer-offline >&2)
    cp tests/package-lock.json tests/node_modules/.installed
  fi
  if ! cmp -s tests/requirements.txt "$cache/python/.installed"; then
    say "Installing the tests' Python packages"
    python3 -m venv "$cache/python" || { from_debian python3-venv && python3 -m venv "$cache/python"; } ||
      fail "Python 3.10 or later is needed, with its venv module"
    "$RECOUNT_PYTHON" -m pip install --quiet -r tests/requirements.txt
    cp tests/requirements.txt "$cache/python/.installed"
  fi
}

need_sandbox() {
  [[ $(uname) != Linux ]] || have bwrap || from_debian bubblewrap ||
    { from_conda bubblewrap bubblewrap && link "$cache/conda-bubblewrap" bwrap; } ||
    fail "bubblewrap is needed; install it, or install micromamba so that ./dev can"
}

need_browser() {
  PATH=$PATH:/usr/sbin
  [[ -n ${RECOUNT_CHROMIUM:-} ]] || have chromium || from_debian chromium ||
    fail "Chromium is needed; install it, or set RECOUNT_CHROMIUM to its path"
  [[ -n ${RECOUNT_FIREFOX:-} ]] || have firefox-esr || have firefox || from_debian firefox-esr ||
    fail "Firefox is needed; install it, or set RECOUNT_FIREFOX to its path"
  have nginx || from_debian nginx-light || need nginx
}
