# Shared by the scripts and the benchmark: installs what is missing where apt can, and else says
# what to install.

missing_packages=()
missing_descriptions=()

# need DESCRIPTION "DEBIAN PACKAGES" COMMAND...: notes the packages unless the command succeeds.
need() {
  local description=$1 packages
  read -ra packages <<<"$2"
  shift 2
  if ! "$@" >/dev/null 2>&1; then
    missing_descriptions+=("$description")
    missing_packages+=("${packages[@]}")
  fi
}

has_browser() {
  local name
  for name in google-chrome google-chrome-stable chromium chromium-browser brave-browser brave \
    microsoft-edge microsoft-edge-stable; do
    command -v "$name" && return
  done
  for name in "Google Chrome" Chromium "Brave Browser" "Microsoft Edge"; do
    [ -d "/Applications/$name.app" ] || [ -d "$HOME/Applications/$name.app" ] && return
  done
  # Every Windows has Edge.
  [ "${OS:-}" = Windows_NT ]
}

need_for_building() {
  if ! command -v cargo >/dev/null; then
    echo "Install Rust 1.91 or later (https://rustup.rs), then run this again." >&2
    exit 1
  fi
  [ "${OS:-}" = Windows_NT ] || need "a C compiler, as Rust's linker" build-essential command -v cc
}

need_for_running() {
  need_for_building
  need "Chrome, Chromium, Brave or Edge" chromium has_browser
}

# Prints only to standard error, since standard output may be an MCP client's.
install_missing() {
  [ ${#missing_packages[@]} -gt 0 ] || return 0
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo env)
  if grep -qsx 'ID=debian' /etc/os-release && command -v "${as_root[0]}" >/dev/null; then
    echo "Installing: ${missing_packages[*]}" >&2
    as_root+=(DEBIAN_FRONTEND=noninteractive)
    "${as_root[@]}" apt-get update -qq </dev/null >&2 &&
      "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing_packages[@]}" </dev/null >&2 &&
      missing_packages=() missing_descriptions=() &&
      return
  fi
  {
    echo "Install these, then run this again:"
    printf '  - %s\n' "${missing_descriptions[@]}"
    echo "On Debian: apt-get install ${missing_packages[*]}"
  } >&2
  exit 1
}

has_python() {
  python3 -c 'import ensurepip, venv' || python -c 'import ensurepip, venv'
}

need_for_packaging() {
  need_for_building
  need "Node.js 18.19 or later, with npm" "nodejs npm" command -v npm
  need "Python 3.10 or later, with venv" python3-venv has_python
}
