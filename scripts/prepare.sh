# What the other scripts share. Its functions run from the top of the checkout.

WASM_TARGET=wasm32-unknown-unknown
TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

has() { command -v "$1" >/dev/null; }

say() { printf '\n==> %s\n' "$*"; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Ubuntu has apt too, but its Chromium is a snap, which cannot read a profile in /tmp.
can_install() {
  grep -qx 'ID=debian' /etc/os-release 2>/dev/null && { [ "$(id -u)" = 0 ] || has sudo; }
}

# install_or_say ADVICE PACKAGE...: installs Debian packages, or stops with the advice where it cannot.
install_or_say() {
  local advice=$1
  shift
  can_install || fail "$advice"
  say "Installing $*"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

prepare_rust() {
  has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has cargo || fail "CueCast is built with Rust. Install it from https://rustup.rs and run this again."
  has cc || install_or_say "Install a C compiler: build-essential on Ubuntu, xcode-select --install on macOS." \
    build-essential
  [ -d "$(rustc --print target-libdir --target $WASM_TARGET)" ] && return
  has rustup || fail "Install Rust's $WASM_TARGET target the way you installed Rust."
  say "Installing Rust's $WASM_TARGET target"
  rustup target add $WASM_TARGET
}

# Looks where the binary does (cli/runner/chrome/find.rs).
has_chrome() {
  local candidate
  for candidate in "${CUECAST_CHROME:-}" google-chrome google-chrome-stable chromium chromium-browser chrome \
    /opt/google/chrome/chrome "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
    /Applications/Chromium.app/Contents/MacOS/Chromium; do
    has "$candidate" && return
  done
  return 1
}

prepare_chrome() {
  has_chrome || install_or_say "Install Chrome from https://www.google.com/chrome, or set CUECAST_CHROME to its path." \
    chromium chromium-sandbox fonts-liberation
}

# Debian keeps the server's programs off PATH.
find_postgres() {
  local initdb
  initdb=$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1)
  POSTGRES_BIN=$(dirname "$initdb")
  [ -x "$initdb" ]
}

prepare_postgres() {
  local advice="Install PostgreSQL 15 or later, with initdb on PATH: postgresql on Ubuntu and in Homebrew."
  find_postgres || { install_or_say "$advice" postgresql && find_postgres; } || fail "$advice"
}

prepare_seaweedfs() {
  has curl || install_or_say "Install curl." curl
  WEED=$(command -v weed || echo "$TARGET_DIR/seaweedfs/bin/weed")
  [ -x "$WEED" ] && return
  has micromamba || fail "Install SeaweedFS, with weed on PATH: seaweedfs in Homebrew or conda-forge. Or install micromamba."
  say "Installing SeaweedFS"
  micromamba create --quiet --yes --prefix "$TARGET_DIR/seaweedfs" --override-channels --channel conda-forge 'seaweedfs=4.18'
}
