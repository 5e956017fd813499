# shellcheck shell=bash
# What up.sh and clean.sh share. Both run from the top of the checkout.
# shellcheck disable=SC2034 # the scripts that source this file use its variables

readonly home=${DEMO_HOME:-/var/lib/slipway-demo}
readonly images=/var/lib/slipway-local/images
readonly files=bin/demo
readonly kubeconfig=$files/kubeconfig

step() { printf '\n==> %s\n' "$*" >&2; }

# become_root says what root is for, one reason an argument, before sudo asks.
sudo=()
become_root() {
  ((EUID == 0)) && return
  echo "This needs root, through sudo, to:" >&2
  printf '  - %s\n' "$@" >&2
  command -v sudo >/dev/null || { echo "There is no sudo here. Run make as root." >&2; exit 2; }
  sudo true
  sudo=(sudo "--preserve-env=http_proxy,https_proxy,no_proxy,HTTP_PROXY,HTTPS_PROXY,NO_PROXY")
}

slipway() { "${sudo[@]}" env "SLIPWAY_HOME=$home" "$PWD/bin/slipway" "$@"; }
