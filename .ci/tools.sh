# shellcheck shell=bash
# Helpers for the CI scripts. Each script runs at the top of the checkout, and installs its tools in target/tools.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/tools
export PATH=$PATH:$tools/bin
# The dev profile is tuned for a quick build. CI turns debug assertions on, and also optimises the
# command and the benchmarks, which it runs on large inputs.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=true CARGO_PROFILE_DEV_OPT_LEVEL=2

step() {
  printf '\n== %s\n' "$*"
  "$@"
}

# usage: need_crate NAME VERSION
need_crate() {
  command -v "$1" >/dev/null || CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo install --quiet --locked --debug --root "$tools" "$1@$2"
}

# Installs a virtual X display, a software Vulkan driver, Python, and any Debian packages given as arguments.
need_packages() {
  local packages=(xvfb xauth xdotool x11-apps mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 "$@")
  python3 -c 'import ensurepip' 2>/dev/null || packages+=(python3 python3-venv)
  dpkg -s "${packages[@]}" >/dev/null 2>&1 && return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$EUID" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null
}

# Runs a command on a virtual X display.
on_a_screen() {
  env -u WAYLAND_DISPLAY xvfb-run -a -s '-screen 0 1024x768x24 -noreset' "$@"
}
