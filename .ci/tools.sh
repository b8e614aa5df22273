# shellcheck shell=bash
# What the scripts here share. Each starts at the top of the checkout, and installs tools below target/.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/tools
export PATH=$PATH:$tools/bin
# A cold build has no use for either, and they cost minutes.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

step() {
  printf '\n== %s\n' "$*"
  "$@"
}

# usage: need_crate NAME VERSION
need_crate() {
  command -v "$1" >/dev/null || cargo install --quiet --locked --debug --root "$tools" "$1@$2"
}

# Installs what a window with no screen needs, Python, and any further Debian packages.
need_packages() {
  local packages=(xvfb xauth xdotool x11-apps mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 "$@")
  command -v python3 >/dev/null || packages+=(python3 python3-venv)
  dpkg -s "${packages[@]}" >/dev/null 2>&1 && return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$EUID" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null
}

# The screen and its Vulkan driver are all software.
on_a_screen() {
  env -u WAYLAND_DISPLAY xvfb-run -a -s '-screen 0 1024x768x24 -noreset' "$@"
}
